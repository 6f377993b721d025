/* How far an estimate, or the change in a cost, may be off by chance. The gate and every view ask
 * here, and the page's script repeats the same sums. */
#ifndef SYMPROF_ANALYSIS_NOISE_H
#define SYMPROF_ANALYSIS_NOISE_H

#include <stdbool.h>

#include "analysis/cost.h"

enum noise_kind {
    NOISE_UNKNOWN,  /* the profiles have no sample counts */
    NOISE_SAMPLING, /* one run on each side, or the estimates of one heap profile */
    NOISE_RUNS,     /* the spread between runs, which includes the machine's noise */
    NOISE_NONE,     /* two snapshots of one run */
    NOISE_EXACT,    /* heap profiles that recorded every block */
};

enum { NOISE_FACTORS = 26 };

struct noise {
    enum noise_kind kind;
    uint32_t base_runs, new_runs; /* 0 unless it is NOISE_RUNS */
    double weight;                /* of all that is compared */
    /* Errors in standard deviations, for a cost with all of the weight, a half, a quarter... */
    double student[NOISE_FACTORS], normal[NOISE_FACTORS];
};

/* `kind` holds unless there are enough runs to go by. `all` is the sum of the costs that will be
 * judged. */
struct noise find_noise(enum noise_kind kind, uint32_t base_runs, uint32_t new_runs,
                        struct cost all);

/* Half the width of the 95% confidence interval. */
int64_t sampling_error(double variance);

static inline bool has_errors(const struct noise *noise)
{
    return noise->kind == NOISE_SAMPLING || noise->kind == NOISE_RUNS;
}

/* What follows "within" or "beyond"; "" if there are no errors. */
const char *noise_name(const struct noise *noise);

/* Half the width of a change's confidence interval; 0 if there are no errors. */
int64_t cost_error(const struct noise *noise, struct cost cost);

bool is_significant(const struct noise *noise, struct cost change);

#endif
