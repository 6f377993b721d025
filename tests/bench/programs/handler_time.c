/* Times whichever SIGPROF handler a preloaded profiler has installed, inside any real program.
 *
 *   cc -O2 -shared -fPIC handler_time.c -o handler_time.so
 *   HANDLER_TIMES=ns.txt CPUPROFILE=out.prof LD_PRELOAD="./handler_time.so libsampler.so" ./app
 *
 * It writes one line for each call, in nanoseconds.
 * It must come first in LD_PRELOAD: constructors run from last to first. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The kernel's layout; the system call is used directly because a profiler may wrap sigaction. */
struct kernel_sigaction {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    unsigned long mask;
};

enum { CAPACITY = 1 << 20 };

static void (*profiler_handler)(int, siginfo_t *, void *);
static long durations[CAPACITY];
static atomic_int calls;

static long now_ns(void)
{
    struct timespec t;
#ifdef LEAVE_VDSO_COLD /* for a handler that reads the clock too */
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &t);
#else
    clock_gettime(CLOCK_MONOTONIC, &t);
#endif
    return t.tv_sec * 1000000000L + t.tv_nsec;
}

static void timed_handler(int signal, siginfo_t *info, void *context)
{
    long start = now_ns();
    profiler_handler(signal, info, context);
    long duration = now_ns() - start;
    int slot = calls++;
    if (slot < CAPACITY)
        durations[slot] = duration;
}

__attribute__((constructor)) static void wrap_handler(void)
{
    struct kernel_sigaction action;
    syscall(SYS_rt_sigaction, SIGPROF, NULL, &action, sizeof action.mask);
    if (!(action.flags & SA_SIGINFO))
        return;
    profiler_handler = action.handler;
    action.handler = timed_handler;
    syscall(SYS_rt_sigaction, SIGPROF, &action, NULL, sizeof action.mask);
}

__attribute__((destructor)) static void report(void)
{
    int count = calls < CAPACITY ? calls : CAPACITY;
    const char *path = getenv("HANDLER_TIMES");
    FILE *out = path ? fopen(path, "w") : NULL;

    if (!out)
        return;
    for (int i = 0; i < count; i++)
        fprintf(out, "%ld\n", durations[i]);
    fclose(out);
}
