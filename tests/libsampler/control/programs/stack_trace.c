/* Checks gperftools' struct layouts, and ProfilerGetStackTrace against the known call chain. */
#include "harness/host.h"

#include <gperftools/profiler.h>
#include <stddef.h>
#include <sys/time.h>

#ifdef __LP64__
_Static_assert(sizeof(struct ProfilerOptions) == 16, "size");
_Static_assert(offsetof(struct ProfilerOptions, filter_in_thread_arg) == 8, "offset");
_Static_assert(sizeof(struct ProfilerState) == 1048, "size");
_Static_assert(offsetof(struct ProfilerState, start_time) == 8, "offset");
_Static_assert(offsetof(struct ProfilerState, profile_name) == 16, "offset");
_Static_assert(offsetof(struct ProfilerState, samples_gathered) == 1040, "offset");
#endif

enum { MAX_DEPTH = 32 };

static void *into_outer, *into_main;
static volatile sig_atomic_t checked;

/* `uc` describes a moment inside `inner`; returns the innermost address. */
static inline __attribute__((always_inline)) void *check_traces(const void *uc)
{
    void *whole[MAX_DEPTH], *part[MAX_DEPTH] = {0};

    errno = EDOM;
    int depth = ProfilerGetStackTrace(whole, MAX_DEPTH, 0, uc);
    expect(errno == EDOM, "errno changed");
    REQUIRE(depth > 3 && depth < MAX_DEPTH);
    expect(whole[1] == into_outer && whole[2] == into_main, "the callers are wrong");

    expect(ProfilerGetStackTrace(part, 0, 0, uc) == 0 && !part[0], "a depth of 0 stored something");
    expect(ProfilerGetStackTrace(part, 2, 0, uc) == 2 && !part[2], "the depth was not kept to");
    expect(ProfilerGetStackTrace(part, MAX_DEPTH, 2, uc) == depth - 2 && part[0] == into_main,
           "two frames were not skipped");
    expect(ProfilerGetStackTrace(part, MAX_DEPTH, 100, uc) == 0, "skipped past the root");
    return whole[0];
}

static void on_alarm(int number, siginfo_t *info, void *context)
{
    void *innermost = check_traces(context);

    (void)number;
    (void)info;
    expect(memmem(&((ucontext_t *)context)->uc_mcontext, sizeof(mcontext_t), &innermost,
                  sizeof innermost) != NULL,
           "the first address is not the interrupted one");
    checked = 1;
}

static NOINLINE void inner(void)
{
    into_outer = __builtin_return_address(0);
    check_traces(NULL);
    /* CPU time, so that the alarm cannot come before the loop. */
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, 20000}}, NULL);
    while (!checked)
        SPIN(100000);
}

static NOINLINE void outer(void)
{
    into_main = __builtin_return_address(0);
    inner();
    KEEP_FRAME();
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO};

    REQUIRE(sigaction(SIGVTALRM, &action, NULL) == 0);
    outer();
    return verdict();
}
