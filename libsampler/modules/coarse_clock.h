/* CLOCK_MONOTONIC as of a recent tick, without a system call. It calls the vDSO directly, since a
 * host may replace the C library's clock_gettime. The exact clock would read the processor's
 * counter, which a host can make fatal. */
#ifndef SAMPLER_MODULES_COARSE_CLOCK_H
#define SAMPLER_MODULES_COARSE_CLOCK_H

#include "base/sys.h"
#include "base/warm.h"

/* It is behind the exact clock by less than this many ticks. */
enum { COARSE_CLOCK_LAG = 2 };

typedef int vdso_clock_function(clockid_t clock, struct sys_time *time);

HIDDEN extern vdso_clock_function *_Atomic vdso_clock; /* NULL: make the system call */

/* `vdso` is the address of its ELF header, or 0. */
void coarse_clock_init(uintptr_t vdso);

static inline int64_t coarse_now_ns(void)
{
    vdso_clock_function *read_clock = vdso_clock;
    struct sys_time now;

    if (!read_clock || read_clock(CLOCK_MONOTONIC_COARSE, &now) != 0)
        return sys_clock_ns(CLOCK_MONOTONIC_COARSE);
    return now.seconds * NS_PER_SECOND + now.nanoseconds;
}

#endif
