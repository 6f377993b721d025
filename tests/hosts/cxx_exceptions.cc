/* Two threads throw C++ exceptions through frames with destructors, and every one must be caught.
 * Build: c++ -O2 -pthread cxx_exceptions.cc
 * Right profile: half each under parse_numbers and check_ranges, mostly in the unwinder. */
#include "harness/host.h"

#include <stdexcept>

constexpr int DEPTH = 6, SHARE_MS = 250;

static thread_local long open_scopes;

struct Scope {
    Scope()
    {
        open_scopes++;
    }
    ~Scope()
    {
        open_scopes--;
    }
};

template <typename Error> static NOINLINE void fail_below(int levels)
{
    Scope scope;

    if (levels < 0)
        return;
    if (levels == 0)
        throw Error("refused");
    fail_below<Error>(levels - 1);
}

template <typename Error> static void throw_and_catch()
{
    long thrown = 0, caught = 0;

    FOR_CPU_MS (SHARE_MS) {
        for (int i = 0; i < 20; i++, thrown++) {
            try {
                fail_below<Error>(DEPTH);
            } catch (const Error &error) {
                caught += strcmp(error.what(), "refused") == 0;
            }
        }
    }
    expect(caught == thrown, "caught %ld of %ld exceptions", caught, thrown);
    expect(open_scopes == 0, "%ld destructors did not run", open_scopes);
}

extern "C" NOINLINE void *parse_numbers(void *unused)
{
    throw_and_catch<std::invalid_argument>();
    return unused;
}

extern "C" NOINLINE void check_ranges()
{
    throw_and_catch<std::out_of_range>();
    KEEP_FRAME();
}

int main()
{
    pthread_t parser = start_thread(parse_numbers, nullptr);

    check_ranges();
    join_thread(parser);
    return verdict();
}
