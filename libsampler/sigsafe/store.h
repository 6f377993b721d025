/* The lock-free table of distinct stacks, laid out as format/live.h says. Records are only ever
 * added, so any thread may add while others read, and the process may die at any instruction. */
#ifndef SAMPLER_SIGSAFE_STORE_H
#define SAMPLER_SIGSAFE_STORE_H

#include "format/live.h"
#include "sigsafe/warm.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { STORE_ROOT_BITS = 10 };

struct store {
    struct live_header *header;
    uint32_t capacity;
    _Atomic uint32_t reserved;   /* bytes that can be written without a SIGBUS */
    _Atomic uint32_t recent_end; /* only to warm it */
    atomic_bool disk_is_full;
    _Atomic uint32_t roots[1 << STORE_ROOT_BITS];
};

/* What follows a record's head and identifies it. */
struct store_key {
    enum live_record_kind kind;
    uint16_t length;
    uint32_t hash;
    const void *bytes; /* 8-byte aligned, and zero-filled to a multiple of 8 */
    size_t size;
};

/* `header` begins `capacity` bytes that are zero after it. */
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

/* The tally for a stack in a context; for stack 0, or without room, that of the lost time. */
struct live_tally *store_tally(struct store *store, uint32_t stack, uint32_t context,
                               enum live_mode mode);

static ALWAYS_INLINE void store_warm(const struct store *store)
{
    const char *start = (const char *)store->header;

    __builtin_prefetch(start);
    warm(start + atomic_load_explicit(&store->recent_end, memory_order_relaxed),
         (size_t)4 * CACHE_LINE);
}

static inline void tally_add(struct live_tally *tally, uint64_t count, uint64_t nanoseconds)
{
    __atomic_fetch_add(&tally->nanoseconds, nanoseconds, __ATOMIC_RELAXED);
    __atomic_fetch_add(&tally->count, count, __ATOMIC_RELAXED);
}

#endif
