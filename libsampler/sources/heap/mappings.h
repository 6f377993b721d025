/* The anonymous mappings that are counted. Unlike a block, one can be given back in part. Use it as
 * a careful holder of the heap lock. */
#ifndef SAMPLER_SOURCES_HEAP_MAPPINGS_H
#define SAMPLER_SOURCES_HEAP_MAPPINGS_H

#include "sources/heap/counters.h"

/* The range must be free of others. Returns false without memory. */
bool mappings_add(uintptr_t start, struct sampled mapping);

/* Takes the range out of the list and the counters. Returns the tally of its first counted part, or
 * 0. */
uint32_t mappings_cut(uintptr_t start, uintptr_t end);

/* Gives each mapping the tally that `move` returns. */
void mappings_move_all(uint32_t (*move)(struct sampled mapping));

void mappings_clear(void);

/* In a child, if the fork may have caught the list in mid-change. */
void mappings_abandon(void);

#endif
