/* Built once for each NAME. run() calls NAME_outer, which calls NAME_inner for `ms` of CPU time. */
#include <time.h>

#ifndef NAME
#define NAME plugin
#endif
#define JOIN(left, right) left##right
#define NAMED(name, suffix) JOIN(name, suffix)

static long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A leaf: on AArch64 its return address never leaves the link register. */
__attribute__((noinline)) static unsigned NAMED(NAME, _inner)(unsigned state)
{
    /* Long enough that the caller's clock readings, slow under QEMU, hardly count. */
    for (int i = 0; i < 4000000; i++)
        state = state * state + 12345;
    return state;
}

__attribute__((noinline)) static unsigned NAMED(NAME, _outer)(long ms)
{
    unsigned state = (unsigned)ms;
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        state = NAMED(NAME, _inner)(state);
    return state;
}

unsigned run(long ms)
{
    return NAMED(NAME, _outer)(ms) + 1;
}
