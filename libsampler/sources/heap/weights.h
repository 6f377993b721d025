/* The arithmetic of sampling. Gaps between samples are exponential, so a block of s bytes is
 * sampled with probability p = 1 - exp(-(s + 1) / interval), and stands for 1 / p blocks like it.
 * The added byte gives empty blocks a chance.
 *
 * It is all in integers: the host's floating-point modes and flags are neither read nor changed. */
#ifndef SAMPLER_SOURCES_HEAP_WEIGHTS_H
#define SAMPLER_SOURCES_HEAP_WEIGHTS_H

#include "format/live.h"

enum { EXACT_INTERVAL = 1, MAX_INTERVAL = 1 << 26 };

struct weight {
    uint64_t objects; /* with LIVE_OBJECT_FRACTION_BITS below the point */
    uint64_t bytes;
};

/* The bytes to let pass before the next sample. `random` is any state of the generator. */
uint64_t draw_gap(uint64_t *random, uint32_t interval);

struct weight weight_of_sample(uint64_t size, uint32_t interval);

static inline struct weight weight_of(uint64_t size, uint32_t interval)
{
    return interval == EXACT_INTERVAL ? (struct weight){1 << LIVE_OBJECT_FRACTION_BITS, size}
                                      : weight_of_sample(size, interval);
}

#endif
