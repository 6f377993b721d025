/* Keeps stacks in a store so that those with the same callers share them. */
#ifndef SAMPLER_STORE_STACKS_H
#define SAMPLER_STORE_STACKS_H

#include "store/store.h"

/* Callers are cut into parts from the root, so that two stacks have the same parts as far as they
 * agree. Each part is known by a 64-bit hash of all frames out to the root, so that finding the
 * innermost one finds them all. */
enum { FRAMES_IN_PART = 6 };

struct stack_key {
    const live_frame *frames;
    size_t depth; /* from 1 to LIVE_MAX_DEPTH */
    struct {
        _Alignas(8) uint32_t context;
        uint32_t mode;
        live_frame leaf;
    } fields;
    uint64_t hash;
    uint64_t hash_of_callers;
};

void stack_key_init(struct stack_key *key, const live_frame *frames, size_t depth, uint32_t context,
                    uint32_t mode);

/* These return a tally, or 0: there is none, or no room. */
uint32_t stack_find(struct store *store, const struct stack_key *key);
uint32_t stack_add(struct store *store, const struct stack_key *key);

#endif
