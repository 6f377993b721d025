#include "store/stacks.h"

#include "base/hash.h"

enum { WARMED_PARTS = 3 };

SAMPLE_PATH void stack_key_init(struct stack_key *key, const live_frame *frames, size_t depth,
                                uint32_t context, uint32_t mode)
{
    uint64_t hash = LIVE_FRAMES;

    for (size_t i = depth - 1; i > 0; i--)
        hash = hash_add(hash, frames[i]);
    *key = (struct stack_key){frames,
                              depth,
                              {context, mode, frames[0]},
                              hash_add(hash_add(hash, frames[0]), (uint64_t)mode << 32 | context),
                              hash};
}

static ALWAYS_INLINE struct store_key linked_key(enum live_record_kind kind, size_t length,
                                                 uint64_t hash, const void *bytes, size_t size)
{
    return (struct store_key){kind, (uint16_t)length,         (uint32_t)(hash >> 32), bytes,
                              size, {.check = (uint32_t)hash}};
}

static ALWAYS_INLINE struct store_key key_of_counter(const struct stack_key *key)
{
    return linked_key(LIVE_COUNTER, 0, key->hash, &key->fields, sizeof key->fields);
}

static ALWAYS_INLINE size_t part_length(const struct stack_key *key, size_t first)
{
    return (key->depth - first - 1) % FRAMES_IN_PART + 1;
}

/* The part that begins at frame `first`, whose hash is given. */
static ALWAYS_INLINE struct store_key key_of_part(const struct stack_key *key, size_t first,
                                                  uint64_t hash)
{
    size_t length = part_length(key, first);

    return linked_key(LIVE_FRAMES, length, hash, key->frames + first, length * sizeof(live_frame));
}

static uint32_t tally_of(uint32_t counter)
{
    return counter ? counter + (uint32_t)offsetof(struct live_counter, values) : 0;
}

static ALWAYS_INLINE void warm_first_record(struct store *store, uint64_t hash)
{
    warm((const char *)store->header +
             atomic_load_explicit(store_root(store, (uint32_t)(hash >> 32)), memory_order_relaxed),
         (size_t)2 * CACHE_LINE);
}

SAMPLE_PATH uint32_t stack_find(struct store *store, const struct stack_key *key)
{
    struct store_key counter = key_of_counter(key);
    uint64_t hash = key->hash_of_callers;

    /* A new stack will ask for its inner parts next, and these misses can overlap. */
    warm_first_record(store, key->hash);
    for (size_t first = 1, left = WARMED_PARTS; first < key->depth && left > 0; left--) {
        warm_first_record(store, hash);
        for (size_t end = first + part_length(key, first); first < end; first++)
            hash = hash_remove(hash, key->frames[first]);
    }
    return tally_of(store_find(store, &counter));
}

/* Goes outward to the first part that is stored, and then adds the others on the way back. */
SAMPLE_PATH uint32_t stack_add(struct store *store, const struct stack_key *key)
{
    uint64_t hash = key->hash_of_callers;
    uint32_t callers = 0;
    struct store_key next;
    size_t first = 1;

    while (first < key->depth) {
        next = key_of_part(key, first, hash);
        callers = store_find(store, &next);
        if (callers)
            break;
        for (size_t end = first + next.length; first < end; first++)
            hash = hash_remove(hash, key->frames[first]);
    }
    while (first > 1) {
        for (size_t count = 0; count < FRAMES_IN_PART && first > 1; count++)
            hash = hash_add(hash, key->frames[--first]);
        next = key_of_part(key, first, hash);
        next.link.callers = callers;
        callers = store_intern(store, &next);
        if (!callers)
            return 0;
    }
    next = key_of_counter(key);
    next.link.callers = callers;
    return tally_of(store_intern(store, &next));
}
