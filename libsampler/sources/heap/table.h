/* A hash table of 64-bit keys and values, with linear probing, for one writer at a time. A fork may
 * copy it at any instruction, so it grows by changing one pointer. */
#ifndef SAMPLER_SOURCES_HEAP_TABLE_H
#define SAMPLER_SOURCES_HEAP_TABLE_H

#include "base/warm.h"

#include <stdbool.h>
#include <stdint.h>

struct table_entry {
    _Alignas(16) uint64_t key; /* 0: free */
    uint64_t value;
};

/* A NULL table is empty. */
struct table {
    size_t count;
    size_t most;
    size_t mask;
    unsigned shift;
    struct table_entry entries[];
};

/* Hashes a key. The high bits choose its place. */
typedef uint64_t table_hash(uint64_t key);

static ALWAYS_INLINE size_t table_home(const struct table *table, table_hash *hash, uint64_t key)
{
    return (size_t)(hash(key) >> table->shift);
}

/* The key's entry, or the free one that it would take. */
static ALWAYS_INLINE struct table_entry *table_probe(struct table *table, table_hash *hash,
                                                     uint64_t key)
{
    size_t at = table_home(table, hash, key);

    while (table->entries[at].key && table->entries[at].key != key)
        at = (at + 1) & table->mask;
    return &table->entries[at];
}

static ALWAYS_INLINE bool table_has_room(const struct table *table)
{
    return table && table->count < table->most;
}

/* For an entry from table_probe, in a table that has room. */
static ALWAYS_INLINE void table_fill(struct table *table, struct table_entry *entry, uint64_t key,
                                     uint64_t value)
{
    table->count += !entry->key;
    entry->value = value;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    entry->key = key;
}

/* Moves later entries back into the gap, so that no probe ends early there. */
static ALWAYS_INLINE void table_remove(struct table *table, table_hash *hash,
                                       struct table_entry *entry)
{
    size_t gap = (size_t)(entry - table->entries), mask = table->mask;

    for (size_t at = (gap + 1) & mask; table->entries[at].key; at = (at + 1) & mask) {
        if (((at - table_home(table, hash, table->entries[at].key)) & mask) >=
            ((at - gap) & mask)) {
            table->entries[gap] = table->entries[at];
            gap = at;
        }
    }
    table->entries[gap].key = 0;
    table->count--;
}

/* Grows it if need be. Returns false without memory. */
bool table_make_room(struct table **table, table_hash *hash);

void table_release(struct table **table);
size_t table_bytes(const struct table *table);

#endif
