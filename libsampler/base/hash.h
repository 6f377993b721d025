#ifndef SAMPLER_BASE_HASH_H
#define SAMPLER_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The high bits of the result are the best mixed. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    return ((hash << 23 | hash >> 41) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Undoes hash_add: the factor is the inverse of that one's. */
static inline uint64_t hash_remove(uint64_t hash, uint64_t word)
{
    uint64_t rotated = hash * UINT64_C(0xf1de83e19937733d) ^ word;

    return rotated >> 23 | rotated << 41;
}

static inline uint64_t hash_add_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;

    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), at += sizeof(uint64_t)) {
        uint64_t word;

        __builtin_memcpy(&word, at, sizeof word);
        hash = hash_add(hash, word);
    }
    for (; size > 0; size--)
        hash = hash_add(hash, *at++);
    return hash;
}

#endif
