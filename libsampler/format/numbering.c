#include "format/numbering.h"

enum { FIRST_SLOTS = 1024 };

static size_t slot_count(const struct numbering *numbering)
{
    return numbering->slots.size / sizeof(uint32_t);
}

static uint32_t *find_slot(const struct numbering *numbering, uint64_t key)
{
    uint32_t *slots = (uint32_t *)numbering->slots.data;
    size_t mask = slot_count(numbering) - 1;
    size_t index = ((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & mask;

    while (slots[index] && numbering_key(numbering, slots[index]) != key)
        index = (index + 1) & mask;
    return &slots[index];
}

static bool grow(struct numbering *numbering)
{
    size_t count = numbering->slots.size ? 2 * slot_count(numbering) : FIRST_SLOTS;
    struct byte_buffer larger = {0};

    if (!byte_buffer_extend(&larger, count * sizeof(uint32_t)))
        return false;
    byte_buffer_release(&numbering->slots);
    numbering->slots = larger;
    for (uint32_t number = 1; number <= numbering_count(numbering); number++)
        *find_slot(numbering, numbering_key(numbering, number)) = number;
    return true;
}

uint32_t numbering_add(struct numbering *numbering, uint64_t key)
{
    if (numbering_count(numbering) >= slot_count(numbering) / 2 && !grow(numbering))
        return 0;

    uint32_t *slot = find_slot(numbering, key);
    if (!*slot) {
        byte_buffer_append(&numbering->keys, &key, sizeof key);
        if (!numbering->keys.failed)
            *slot = numbering_count(numbering);
    }
    return *slot;
}

void numbering_release(struct numbering *numbering)
{
    byte_buffer_release(&numbering->keys);
    byte_buffer_release(&numbering->slots);
}
