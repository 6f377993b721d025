/* The timeline of a heap profile: the bytes in use, whenever they have moved enough to show. Call
 * these under the heap lock. */
#ifndef SAMPLER_SOURCES_HEAP_LEVELS_H
#define SAMPLER_SOURCES_HEAP_LEVELS_H

#include "store/store.h"

/* The bytes in use that need no new level: those from `low` up to `low + width`. */
HIDDEN extern struct level_band {
    uint64_t low;
    uint64_t width;
} level_band;

/* For a new store. */
void levels_begin(const struct store *store);

/* Stores the level now. Returns false if the store must be given room first. */
bool levels_note(struct store *store, uint64_t in_use);

static inline bool level_is_due(uint64_t in_use)
{
    return in_use - level_band.low > level_band.width;
}

#endif
