/* Numbers 64-bit keys from 1, in order of first sight. */
#ifndef SAMPLER_FORMAT_NUMBERING_H
#define SAMPLER_FORMAT_NUMBERING_H

#include "base/buffer.h"

/* Starts zeroed. */
struct numbering {
    struct byte_buffer keys; /* uint64_t, by number - 1 */
    struct byte_buffer slots;
};

/* Returns 0 when out of memory. */
uint32_t numbering_add(struct numbering *numbering, uint64_t key);

static inline uint32_t numbering_count(const struct numbering *numbering)
{
    return (uint32_t)(numbering->keys.size / sizeof(uint64_t));
}

static inline uint64_t numbering_key(const struct numbering *numbering, uint32_t number)
{
    return ((const uint64_t *)numbering->keys.data)[number - 1];
}

void numbering_release(struct numbering *numbering);

#endif
