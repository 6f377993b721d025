#include "sources/heap/weights.h"

/* Fractions have this many bits below the point, so that a product of two fits in 64. */
enum { POINT = 31 };

#define ONE (UINT64_C(1) << POINT)
#define LN_2 UINT64_C(1488522236)

static uint64_t times(uint64_t a, uint64_t b)
{
    return a * b >> POINT;
}

/* The SplitMix64 generator. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* For x from 1 to 2. Squaring doubles a logarithm, and so brings its next bit before the point. */
static uint64_t log2_of(uint64_t x)
{
    uint64_t result = 0;

    for (int bit = 0; bit < POINT; bit++) {
        x = times(x, x);

        uint64_t is_set = x >> (POINT + 1);
        x >>= is_set;
        result = result << 1 | is_set;
    }
    return result;
}

uint64_t draw_gap(uint64_t *random, uint32_t interval)
{
    uint64_t uniform = next_random(random) | 1;
    int zeros = __builtin_clzll(uniform);
    uint64_t fraction = log2_of(uniform << zeros >> (63 - POINT));
    uint64_t minus_ln = (uint64_t)(zeros + 1) * LN_2 - times(fraction, LN_2);

    return (minus_ln >> POINT) * interval + times(minus_ln % ONE, interval);
}

/* For x below 32: a series for a 32nd of it, then five squarings. */
static uint64_t exp_of_minus(uint64_t x)
{
    enum { TERMS = 12, HALVINGS = 5 };
    uint64_t result = ONE;

    for (uint32_t term = TERMS; term > 0; term--)
        result = ONE - (uint32_t)times(x >> HALVINGS, result) / term;
    for (int i = 0; i < HALVINGS; i++)
        result = times(result, result);
    return result;
}

/* 1 / p. For x below 1, it is 1/x + 1/2 + x/12 - x^3/720 + x^5/30240. */
static uint64_t blocks_for_one(uint64_t bytes, uint32_t interval)
{
    uint64_t x = (bytes / interval << POINT) + (bytes % interval << POINT) / interval;

    if (x >= ONE)
        return ONE * ONE / (ONE - exp_of_minus(x));

    uint64_t square = times(x, x);
    return ((uint64_t)interval << POINT) / bytes + ONE / 2 +
           times(x, ONE / 12 - times(square, ONE / 720 - square / 30240));
}

struct weight weight_of_sample(uint64_t size, uint32_t interval)
{
    enum { CERTAIN = 24, BITS = LIVE_OBJECT_FRACTION_BITS };

    if (size >= (uint64_t)CERTAIN * interval)
        return (struct weight){1 << BITS, size};

    uint64_t objects = ((blocks_for_one(size + 1, interval) >> (POINT - BITS - 1)) + 1) / 2;
    return (struct weight){objects, (size * objects + (1 << (BITS - 1))) >> BITS};
}
