/* The perf clock signals a thread after each period of its user time. The thread's timer runs
 * beside it, and gives what is left to the kernel. */
#ifndef SAMPLER_SOURCES_CPU_PERF_CLOCK_H
#define SAMPLER_SOURCES_CPU_PERF_CLOCK_H

#include "sources/ticks/sampler.h"

struct perf_thread {
    enum { PERF_UNTRIED, PERF_ON, PERF_OFF } state;
    unsigned ticks;
    void *page;
};

/* The CPU source's part of a thread's record. */
struct cpu_thread {
    struct ticker ticker;
    struct perf_thread perf;
};

_Static_assert(sizeof(struct cpu_thread) <= THREAD_PART_SIZE, "it fits its part");

HIDDEN extern const struct clock perf_clock;

/* At a start, when no thread has an event. */
void perf_clock_reset(void);

#endif
