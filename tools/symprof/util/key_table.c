#include "util/key_table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT_COUNT = 16, FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 4 << 20 };

struct stored_key {
    uint64_t size;
    char bytes[];
};

struct key_slot {
    uint32_t hash;
    uint32_t id_plus_one;
};

struct key_block {
    struct key_block *previous;
    uint64_t used, size;
    char bytes[];
};

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15ULL;
    return state ^ (state >> 29);
}

static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    /* Seeded by the load address, so that a file cannot be made to collide. */
    uint64_t state = mix((uintptr_t)&hash_bytes, size), word;

    for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
        memcpy(&word, bytes, sizeof(word));
        state = mix(state, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)(mix(mix(state, word), 0) >> 32);
}

static struct key_slot *probe(const struct key_table *table, uint32_t hash, const void *key,
                              size_t size)
{
    for (size_t at = hash;; at++) {
        struct key_slot *slot = &table->slots[at & (table->slot_count - 1)];

        if (!slot->id_plus_one)
            return slot;
        if (slot->hash != hash)
            continue;
        const struct stored_key *stored = table->keys.items[slot->id_plus_one - 1];
        if (stored->size == size && (!size || memcmp(stored->bytes, key, size) == 0))
            return slot;
    }
}

static void grow_slots(struct key_table *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : FIRST_SLOT_COUNT;
    struct key_slot *slots = xcalloc(count, sizeof(*slots));

    for (size_t i = 0; i < table->slot_count; i++) {
        size_t at = table->slots[i].hash;

        if (!table->slots[i].id_plus_one)
            continue;
        while (slots[at & (count - 1)].id_plus_one)
            at++;
        slots[at & (count - 1)] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

static struct stored_key *store(struct key_table *table, const void *key, size_t size)
{
    size_t needed = sizeof(struct stored_key) + (size + 8) / 8 * 8;
    struct key_block *block = table->block;

    if (!block || block->size - block->used < needed) {
        size_t block_size = block ? block->size * 2 : FIRST_BLOCK_SIZE;

        if (block_size > LARGEST_BLOCK_SIZE)
            block_size = LARGEST_BLOCK_SIZE;
        if (block_size < needed)
            block_size = needed;
        block = xrealloc(NULL, 1, sizeof(*block) + block_size);
        *block = (struct key_block){.previous = table->block, .size = block_size};
        table->block = block;
    }

    struct stored_key *stored = (struct stored_key *)(block->bytes + block->used);
    block->used += needed;
    stored->size = size;
    if (size)
        memcpy(stored->bytes, key, size);
    stored->bytes[size] = '\0';
    return stored;
}

uint32_t key_table_add(struct key_table *table, const void *key, size_t size, bool *added)
{
    if (table->keys.count >= table->slot_count / 4 * 3)
        grow_slots(table);

    uint32_t hash = hash_bytes(key, size);
    struct key_slot *slot = probe(table, hash, key, size);

    if (added)
        *added = !slot->id_plus_one;
    if (!slot->id_plus_one) {
        ARRAY_PUSH(table->keys, store(table, key, size));
        *slot = (struct key_slot){hash, (uint32_t)table->keys.count};
    }
    return slot->id_plus_one - 1;
}

uint32_t key_table_find(const struct key_table *table, const void *key, size_t size)
{
    if (!table->slots)
        return NO_ID;
    return probe(table, hash_bytes(key, size), key, size)->id_plus_one - 1;
}

const void *key_table_key(const struct key_table *table, uint32_t id, size_t *size)
{
    if (size)
        *size = table->keys.items[id]->size;
    return table->keys.items[id]->bytes;
}

void key_table_release(struct key_table *table)
{
    while (table->block) {
        struct key_block *previous = table->block->previous;

        free(table->block);
        table->block = previous;
    }
    free(table->keys.items);
    free(table->slots);
    *table = (struct key_table){0};
}
