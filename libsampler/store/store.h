/* store/ keeps stacks and counters in a mapped file. All of it is signal-safe.
 *
 * This is the lock-free table of distinct stacks, laid out as format/live.h says. Records are only
 * ever added, so any thread may add while others read, and the process may die at any instruction.
 */
#ifndef SAMPLER_STORE_STORE_H
#define SAMPLER_STORE_STORE_H

#include "base/warm.h"
#include "format/live.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { STORE_ROOT_BITS = 10, STORE_CAN_MAKE_ROOM = -1 };

struct store {
    struct live_header *header;
    uint32_t capacity;
    _Atomic uint32_t reserved;   /* bytes that can be written without a SIGBUS */
    _Atomic uint32_t recent_end; /* only to warm it */
    atomic_int shortage; /* the enum live_loss for what finds no room, or STORE_CAN_MAKE_ROOM */
    _Atomic uint64_t event_cursor;  /* see timeline.c; 0 if no events are kept */
    _Atomic uint32_t events_passed; /* counts the events of each block that the cursor enters */
    _Atomic uint32_t roots[1 << STORE_ROOT_BITS];
};

/* What follows a record's head and identifies it. */
struct store_key {
    enum live_record_kind kind;
    uint16_t length;
    uint32_t hash;
    const void *bytes; /* 8-byte aligned, and zero-filled to a multiple of 8 */
    size_t size;
    /* In the kinds that begin with a link, `bytes` follow that. Its offset is no part of the key,
     * since the hash and the check cover all that it leads to. */
    struct live_link link;
};

/* `header` begins `capacity` bytes that are zero after it. The store counts as full at that size,
 * until its owner says otherwise in `shortage`. */
void store_init(struct store *store, struct live_header *header, uint32_t capacity);

/* Makes the first `end` bytes safe to write. */
bool store_reserve(struct store *store, uint32_t end);

struct store_key store_key_of(enum live_record_kind kind, size_t length, const void *bytes,
                              size_t size);

/* These return a record's offset, or 0: there is none, or no room. */
uint32_t store_find(struct store *store, const struct store_key *key);
uint32_t store_intern(struct store *store, const struct store_key *key);

/* Adds a record that is not indexed. Fill it in, then publish it. */
struct live_record *store_allocate(struct store *store, size_t size);
void store_publish(struct live_record *record, enum live_record_kind kind);

/* A tally is the offset of a counter's values, which stacks.h finds. This gives that of the loss
 * for what found no room, or 0 if room can be made. */
uint32_t store_loss_tally(const struct store *store);

static inline void store_add(struct store *store, uint32_t tally, unsigned column, uint64_t value)
{
    __atomic_fetch_add((uint64_t *)((char *)store->header + tally) + column, value,
                       __ATOMIC_RELAXED);
}

static ALWAYS_INLINE _Atomic uint32_t *store_root(struct store *store, uint32_t hash)
{
    return &store->roots[hash >> (32 - STORE_ROOT_BITS)];
}

static ALWAYS_INLINE void store_warm(const struct store *store)
{
    const char *start = (const char *)store->header;

    __builtin_prefetch(start);
    warm(start + atomic_load_explicit(&store->recent_end, memory_order_relaxed),
         (size_t)4 * CACHE_LINE);
    __builtin_prefetch(
        start + (uint32_t)atomic_load_explicit(&store->event_cursor, memory_order_relaxed) + 8, 1);
}

#endif
