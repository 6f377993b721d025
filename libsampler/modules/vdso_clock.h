/* CLOCK_MONOTONIC without a system call, which from a cold handler would double a sample's cost.
 * It calls the vDSO directly, since a host may replace the C library's clock_gettime. */
#ifndef SAMPLER_MODULES_VDSO_CLOCK_H
#define SAMPLER_MODULES_VDSO_CLOCK_H

#include "base/sys.h"
#include "base/warm.h"

typedef int vdso_clock_function(clockid_t clock, struct sys_time *time);

HIDDEN extern vdso_clock_function *_Atomic vdso_clock; /* NULL: make the system call */

/* `vdso` is the address of its ELF header, or 0. */
void vdso_clock_init(uintptr_t vdso);

/* For a host that is about to make reading the processor's counter fatal. */
static inline void vdso_clock_forgo(void)
{
    vdso_clock = NULL;
}

static inline int64_t monotonic_now_ns(void)
{
    vdso_clock_function *read_clock = vdso_clock;
    struct sys_time now;

    if (!read_clock || read_clock(CLOCK_MONOTONIC, &now) != 0)
        return sys_clock_ns(CLOCK_MONOTONIC);
    return now.seconds * NS_PER_SECOND + now.nanoseconds;
}

#endif
