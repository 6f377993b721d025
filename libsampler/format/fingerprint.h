/* What stands in for the build id of a module that has none. It is stored, so it must not change.
 *
 * It covers the size of the code, what follows the program headers in the first page (mostly the
 * exported symbols), and the start of the unwind index, which lists where functions begin. strip
 * leaves these alone, and so does the loader. */
#ifndef SAMPLER_FORMAT_FINGERPRINT_H
#define SAMPLER_FORMAT_FINGERPRINT_H

#include <stddef.h>
#include <stdint.h>

/* A comment of a pprof file. The mapping's id, its start and the fingerprint follow, in decimal and
 * between tabs. */
#define FINGERPRINT_COMMENT "#fingerprint="

enum { FINGERPRINT_FIRST_PAGE = 4096, FINGERPRINT_INDEX_BYTES = 1024 };

/* Either span may be empty. */
struct fingerprint_parts {
    uint64_t code_size; /* from the first executable segment to the end of the last */
    const uint8_t *head;
    size_t head_size;
    const uint8_t *index; /* the PT_GNU_EH_FRAME segment */
    size_t index_size;
};

static inline uint64_t fingerprint_add(uint64_t sum, const uint8_t *bytes, size_t size)
{
    for (uint64_t word; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        __builtin_memcpy(&word, bytes, sizeof word);
        sum = ((sum << 29 | sum >> 35) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return sum;
}

/* Never 0, which stands for none. */
static inline uint64_t fingerprint_of(const struct fingerprint_parts *parts)
{
    size_t index_size =
        parts->index_size < FINGERPRINT_INDEX_BYTES ? parts->index_size : FINGERPRINT_INDEX_BYTES;
    uint64_t sum = fingerprint_add(parts->code_size, parts->head, parts->head_size);

    sum = fingerprint_add(sum, parts->index, index_size);
    return sum ? sum : 1;
}

#endif
