/* Arithmetic that stays defined whatever numbers a file holds. */
#ifndef SYMPROF_UTIL_NUMBERS_H
#define SYMPROF_UTIL_NUMBERS_H

#include <math.h>
#include <stdint.h>

/* For numbers that are not negative. */
static inline int64_t saturating_add(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static inline int64_t saturating_round(double number)
{
    return llround(fmax(fmin(number, 0x1p62), -0x1p62));
}

#endif
