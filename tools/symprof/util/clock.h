/* Time for deadlines. */
#ifndef SYMPROF_UTIL_CLOCK_H
#define SYMPROF_UTIL_CLOCK_H

#include <stdint.h>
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

static inline int64_t epoch_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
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
