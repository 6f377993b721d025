/* A hash table that numbers distinct byte strings 0, 1, 2... in order of first sight. To map keys
 * to values, keep the values in an array beside it. A key must have no padding bytes: an array of
 * uint64_t, with interned strings cast to uintptr_t, serves well. */
#ifndef SYMPROF_UTIL_KEY_TABLE_H
#define SYMPROF_UTIL_KEY_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/alloc.h"

#define NO_ID UINT32_MAX

/* Starts zeroed. */
struct key_table {
    ARRAY(struct stored_key *) keys;
    struct key_slot *slots;
    size_t slot_count;
    struct key_block *block;
};

/* The key's number. `added`, if not NULL, tells whether the key is new. */
uint32_t key_table_add(struct key_table *table, const void *key, size_t size, bool *added);

/* The key's number, or NO_ID. */
uint32_t key_table_find(const struct key_table *table, const void *key, size_t size);

/* The table's copy of a key, which never moves, is 8-byte aligned and is followed by a NUL.
 * `size` may be NULL. */
const void *key_table_key(const struct key_table *table, uint32_t id, size_t *size);

static inline size_t key_table_count(const struct key_table *table)
{
    return table->keys.count;
}

void key_table_release(struct key_table *table);

#endif
