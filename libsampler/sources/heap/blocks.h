/* The sampled blocks that are still allocated, by address. Use it under the heap lock. */
#ifndef SAMPLER_SOURCES_HEAP_BLOCKS_H
#define SAMPLER_SOURCES_HEAP_BLOCKS_H

#include "sources/heap/counters.h"

/* Sizes from 8 GiB up are kept in whole pages. */
uint64_t blocks_kept_size(uint64_t size);

/* Without the lock: begins to fetch the place of a block that is about to be added. */
void blocks_warm(uintptr_t address);

bool blocks_have_room(void);
bool blocks_make_room(void);

/* Needs room. Returns the block that was listed at that address, if its free went unseen. */
struct sampled blocks_add(uintptr_t address, struct sampled block);

/* A tally of 0 if there is none. */
struct sampled blocks_take(uintptr_t address);

/* Gives each block the tally that `move` returns. */
void blocks_move_all(uint32_t (*move)(struct sampled block));

void blocks_clear(void);
size_t blocks_count(void);
size_t blocks_memory(void);

#endif
