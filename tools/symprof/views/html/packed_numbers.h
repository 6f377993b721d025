/* Long lists of integers, as the text of a JSON string that script/packed-numbers.js reads.
 * A number N is first made 2N, or -2N-1 if it is negative. Each character of base64 then holds five
 * of its bits, the lowest first, and 32 more if another follows. */
#ifndef SYMPROF_VIEWS_HTML_PACKED_NUMBERS_H
#define SYMPROF_VIEWS_HTML_PACKED_NUMBERS_H

#include <stdint.h>
#include <stdio.h>

static inline void put_packed(FILE *out, int64_t number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t rest = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;

    for (; rest >= 32; rest /= 32)
        putc_unlocked(digits[32 + rest % 32], out);
    putc_unlocked(digits[rest], out);
}

/* Writes how much `number` differs from `*previous`, and makes it that. */
static inline void put_packed_change(FILE *out, int64_t number, int64_t *previous)
{
    put_packed(out, number - *previous);
    *previous = number;
}

#endif
