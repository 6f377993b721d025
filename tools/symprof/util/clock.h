/* Time for deadlines. */
#ifndef SYMPROF_UTIL_CLOCK_H
#define SYMPROF_UTIL_CLOCK_H

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double monotonic_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static inline double cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static inline struct timespec to_timespec(double seconds)
{
    time_t whole = (time_t)seconds;

    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

#endif
