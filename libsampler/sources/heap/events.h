/* Records what happens to the blocks that are sampled, and to mappings. Call it without the heap
 * lock, in a process that owns the library's state. */
#ifndef SAMPLER_SOURCES_HEAP_EVENTS_H
#define SAMPLER_SOURCES_HEAP_EVENTS_H

#include "sources/heap/counters.h"
#include "unwind/walk_hash.h"

void heap_record_block(uintptr_t address, size_t size, unsigned step, const struct call_site *site);
void heap_record_mapping(uintptr_t start, size_t size, const struct call_site *site);

/* What was counted, in case the call that was to release it fails. */
struct released {
    struct sampled sampled;
    unsigned serial; /* of its store */
    bool is_mapping;
};

/* These must come before the real call, after which another thread may get the same address. */
struct released heap_release_block(uintptr_t address);
struct released heap_release_range(uintptr_t start, size_t size);

void heap_undo_release(uintptr_t address, const struct released *released);

#endif
