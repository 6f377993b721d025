/* dwarf/ turns .eh_frame into the row for one address. All of it is signal-safe.
 *
 * This is the bounds-checked reader under every parser of unwind data. */
#ifndef SAMPLER_DWARF_CURSOR_H
#define SAMPLER_DWARF_CURSOR_H

#include "base/warm.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A read past the end gives 0, empties the cursor and sets `failed`. */
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

/* Splits off the next `size` bytes. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor_fail(cursor);
        return *cursor;
    }
    cursor->at += size;
    return (struct cursor){cursor->at - size, cursor->at, cursor->failed};
}

/* A little-endian number of `size` bytes, where `size` is a constant. */
__attribute__((always_inline)) static inline uint64_t cursor_fixed(struct cursor *cursor,
                                                                   size_t size)
{
    uint64_t value = 0;

    if (size > cursor_left(cursor)) {
        cursor_fail(cursor);
        return 0;
    }
    __builtin_memcpy(&value, cursor->at, size);
    cursor->at += size;
    return value;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    return (uint8_t)cursor_fixed(cursor, 1);
}

MISS_PATH __attribute__((noinline, unused)) static uint64_t cursor_leb(struct cursor *cursor,
                                                                       bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64;) {
        uint8_t byte = cursor_byte(cursor);

        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
        if (byte < 0x80)
            return is_signed && (byte & 0x40) && shift < 64 ? value | ~UINT64_C(0) << shift : value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    return cursor_leb(cursor, false);
}

/* In two's complement, so that sums and products wrap and never overflow. */
static inline uint64_t cursor_sleb(struct cursor *cursor)
{
    return cursor_leb(cursor, true);
}

#endif
