/* Runs are compared by Student's t-test. The chance of a false finding is shared out among the rows
 * by their weight, so that it stays at 5% for all rows together, however many there are, and the
 * costliest rows are still tested keenly. */
#include "analysis/noise.h"

#include <stdlib.h>

#include "util/numbers.h"
#include "util/quantiles.h"

#define FALSE_FINDINGS 0.05
#define NORMAL_QUANTILE_95 1.96

struct noise find_noise(enum noise_kind kind, uint32_t base_runs, uint32_t new_runs,
                        struct cost all)
{
    struct noise noise = {kind, .weight = (double)cost_weight(all), .normal = {NORMAL_QUANTILE_95}};

    if (!base_runs || !new_runs || base_runs + new_runs < 3)
        return noise;
    noise.kind = NOISE_RUNS;
    noise.base_runs = base_runs;
    noise.new_runs = new_runs;
    for (int halvings = 0; halvings < NOISE_FACTORS; halvings++) {
        double chance = ldexp(FALSE_FINDINGS, -halvings);

        noise.student[halvings] = student_quantile(chance, base_runs + new_runs - 2);
        noise.normal[halvings] = normal_quantile(chance);
    }
    return noise;
}

int64_t sampling_error(double variance)
{
    return saturating_round(NORMAL_QUANTILE_95 * sqrt(fmax(variance, 0)));
}

const char *noise_name(const struct noise *noise)
{
    if (!has_errors(noise))
        return "";
    return noise->kind == NOISE_RUNS ? "the spread between runs" : "sampling error";
}

static double factor_for(const struct noise *noise, const double *factors, struct cost cost)
{
    double halvings = log2(noise->weight / (double)cost_weight(cost));
    double place = fmin(fmax(halvings, 0), NOISE_FACTORS - 2);
    int below = (int)place;

    return factors[below] + (place - below) * (factors[below + 1] - factors[below]);
}

/* The standard error of the difference between the two means, from their pooled variance. */
static double spread_of(const struct noise *noise, struct cost cost)
{
    double before = (double)cost.base, now = (double)cost_now(cost);
    double old_runs = noise->base_runs, new_runs = noise->new_runs;
    double deviations = cost.squares - old_runs * before * before - new_runs * now * now;

    return sqrt(fmax(deviations, 0) / (old_runs + new_runs - 2) * (1 / old_runs + 1 / new_runs));
}

int64_t cost_error(const struct noise *noise, struct cost cost)
{
    double sampling = sqrt(fmax(cost.variance, 0));

    if (noise->kind != NOISE_RUNS)
        return saturating_round(noise->normal[0] * sampling);
    /* A few runs with a few samples each may agree by luck. */
    return saturating_round(fmax(factor_for(noise, noise->student, cost) * spread_of(noise, cost),
                                 factor_for(noise, noise->normal, cost) * sampling));
}

bool is_significant(const struct noise *noise, struct cost change)
{
    return llabs(change.value) > cost_error(noise, change);
}
