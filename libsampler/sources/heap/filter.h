/* Tells free, by one load and without a lock, that a block was not sampled. A bit is set while any
 * sampled block maps to it. Neighbours map to one word, so the filter takes a 128th of the cache
 * that the program's own blocks do. */
#ifndef SAMPLER_SOURCES_HEAP_FILTER_H
#define SAMPLER_SOURCES_HEAP_FILTER_H

#include "base/warm.h"

#include <stdbool.h>
#include <stdint.h>

enum { FILTER_WORDS = 1 << 17, FILTER_GRAIN = 16, FILTER_SPAN = 64 * FILTER_GRAIN };

HIDDEN extern uint64_t sampler_heap_filter[FILTER_WORDS];

/* The high bits are folded in, since threads' arenas lie a large power of two apart. */
static ALWAYS_INLINE size_t filter_word(uintptr_t address)
{
    uint32_t span = (uint32_t)(address / FILTER_SPAN);

    return (span ^ span >> 7) % FILTER_WORDS;
}

static ALWAYS_INLINE unsigned filter_bit(uintptr_t address)
{
    return address / FILTER_GRAIN % 64;
}

static ALWAYS_INLINE bool may_be_sampled(const void *block)
{
    uintptr_t address = (uintptr_t)block;

    return __atomic_load_n(&sampler_heap_filter[filter_word(address)], __ATOMIC_RELAXED) >>
               filter_bit(address) &
           1;
}

#endif
