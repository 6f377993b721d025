/* Part of a profile, or the difference between that part of two. */
#ifndef SYMPROF_ANALYSIS_COST_H
#define SYMPROF_ANALYSIS_COST_H

#include <stdint.h>

struct cost {
    int64_t value;   /* in a comparison, new minus base */
    int64_t base;    /* the base's own value, so the new one is value + base */
    double variance; /* of `value`, from sampling alone */

    /* For the spread between runs: the sum of the squares of each run's part, and the latest run
     * with its part so far. */
    double squares, in_run;
    uint32_t run;
};

/* The spread is right only if samples are added one by one, in the report's order. */
static inline void cost_add(struct cost *sum, struct cost part)
{
    double so_far = sum->run == part.run ? sum->in_run : 0;

    sum->value += part.value;
    sum->base += part.base;
    sum->variance += part.variance;
    sum->squares += part.squares + 2 * so_far * part.in_run;
    sum->in_run = so_far + part.in_run;
    sum->run = part.run;
}

static inline int64_t cost_now(struct cost cost)
{
    return cost.value + cost.base;
}

/* What shares of a cost refer to. In a comparison not its change, which may be next to nothing. */
static inline int64_t cost_reference(struct cost cost)
{
    return cost.base ? cost.base : cost.value;
}

/* Both sides of a comparison together. */
static inline int64_t cost_weight(struct cost cost)
{
    return cost.value + 2 * cost.base;
}

#endif
