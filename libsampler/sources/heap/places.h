/* Finds the counter that a sample belongs in. Use it under the heap lock, and as a careful holder
 * except where noted. */
#ifndef SAMPLER_SOURCES_HEAP_PLACES_H
#define SAMPLER_SOURCES_HEAP_PLACES_H

#include "threads/context.h"
#include "unwind/walk_hash.h"

/* Without the lock: walk_to_hash for the calling thread. Adds to `*cost`. */
uint64_t place_hash_stack(const struct call_site *site, uint32_t *cost);

/* Walks the calling thread's stack from `site`, and finds or adds its counter. `stack_hash` is what
 * place_hash_stack gave. Returns a tally, which may be that of a loss, or 0. Adds to `*cost`. */
uint32_t place_find(const struct call_site *site, uint64_t stack_hash, uint32_t mode,
                    uint32_t *cost);

/* For any holder: what place_find gave for that hash, mode and thread; or 0. */
uint32_t place_recall(uint64_t stack_hash, uint32_t mode);

/* The same as place_find, for known frames, and a context in another store or NULL. */
uint32_t place_of_frames(live_frame *frames, size_t depth, const struct live_context *context,
                         uint32_t mode);

/* The tallies of what is lost for want of memory, and for want of room in the store. */
uint32_t place_of_no_memory(void);
uint32_t place_of_full_store(void);

/* From outside the recording. Returns whether another try is worth while. */
bool places_grow_store(void);

/* Whether the store, or the list of mappings, may be half moved. Only a fork can see that. */
HIDDEN extern bool heap_is_in_flux;

/* For a store that is gone. */
void places_clear(void);

size_t places_memory(void);

#endif
