/* Allocates through every operator new, and frees through every operator delete. As a plugin, it
 * is run by its function `run`. */
#include "harness/host.h"

#include <new>

static void *volatile kept;
static const std::align_val_t aligned{256};

/* Older compilers declare these only on request. */
/* NOLINTBEGIN(cert-dcl54-cpp,misc-new-delete-overloads,readability-redundant-declaration) */
void operator delete(void *block, std::size_t size) noexcept;
void operator delete[](void *block, std::size_t size) noexcept;
void operator delete(void *block, std::size_t size, std::align_val_t alignment) noexcept;
void operator delete[](void *block, std::size_t size, std::align_val_t alignment) noexcept;
/* NOLINTEND(cert-dcl54-cpp,misc-new-delete-overloads,readability-redundant-declaration) */

static void *keep(void *block)
{
    kept = block;
    return kept;
}

/* Three blocks of 512 bytes are freed, each in another way, and one is kept. */
#define THROUGH(name, allocate, release, ...)                                                   \
    extern "C" NOINLINE void name()                                                             \
    {                                                                                           \
        release(keep(allocate(512, ##__VA_ARGS__)), ##__VA_ARGS__);                             \
        release(keep(allocate(512, ##__VA_ARGS__)), std::size_t{512}, ##__VA_ARGS__);           \
        release(keep(allocate(512, ##__VA_ARGS__, std::nothrow)), ##__VA_ARGS__, std::nothrow); \
        keep(allocate(512, ##__VA_ARGS__));                                                     \
    }

THROUGH(by_new, operator new, operator delete)
THROUGH(by_array_new, operator new[], operator delete[])
THROUGH(by_aligned_new, operator new, operator delete, aligned)
THROUGH(by_aligned_array_new, operator new[], operator delete[], aligned)

static int handler_calls;

static void give_up()
{
    handler_calls++;
    std::set_new_handler(nullptr);
}

extern "C" NOINLINE void fail()
{
    volatile std::size_t size = SIZE_MAX / 4;
    bool has_thrown = false;

    std::set_new_handler(give_up);
    try {
        kept = operator new(size);
    } catch (const std::bad_alloc &) {
        has_thrown = true;
    }
    expect(has_thrown && handler_calls == 1, "no bad_alloc, or no call of the new handler");
    expect(!keep(operator new[](size, std::nothrow)), "a block that cannot be");
}

/* The failure comes first, so that it is also an operator's first call. */
extern "C" int run(int can_fail)
{
    if (can_fail)
        fail();
    by_new();
    by_array_new();
    by_aligned_new();
    by_aligned_array_new();
    return broken_invariants;
}

int main(int argc, char **argv)
{
    return run(static_cast<int>(number_argument(argc, argv, 1, 1)));
}
