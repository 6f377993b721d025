/* Chooses the sampling interval. Unless the user has fixed it, a profile begins exact, and takes a
 * step to a wider interval whenever it has cost too much time or memory. Every block keeps the
 * weight of the step that it was sampled at, so the change adds no bias. */
#ifndef SAMPLER_SOURCES_HEAP_PACE_H
#define SAMPLER_SOURCES_HEAP_PACE_H

#include "base/warm.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { EXACT_STEP = 0, PACE_STEPS = 8 };

/* What events cost, roughly, in tenths of a microsecond. A rare sample finds the caches cold. */
enum { COST_OF_EXACT = 1, COST_OF_SAMPLE = 16, COST_OF_NEW_STACK = 32, FRAMES_PER_COST = 16 };

struct pace {
    atomic_uint step;
    uint32_t intervals[PACE_STEPS];
};

HIDDEN extern struct pace heap_pace;

static inline unsigned pace_step(void)
{
    return atomic_load_explicit(&heap_pace.step, memory_order_relaxed);
}

static inline uint32_t pace_interval(unsigned step)
{
    return heap_pace.intervals[step];
}

/* `fixed_interval` is 0 if there is none, and is the same in every call. */
void pace_begin(uint32_t fixed_interval);

/* Under the heap lock: takes the cost since the last call, and widens the interval if need be. */
void pace_review(uint32_t cost, size_t live_blocks);

#endif
