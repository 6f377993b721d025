#include "analysis/weighing.h"

#include <stdlib.h>

#include "analysis/tag_filter.h"
#include "profile/counterparts.h"
#include "profile/runs.h"
#include "util/numbers.h"
#include "util/units.h"

/* Values in microseconds, or in bytes, are fine enough to be divided one by one. */
#define COARSEST_DIVISIBLE 1e3

static uint32_t *run_of(const struct weighing *weighing, size_t sample)
{
    const struct sample *own = &weighing->report->profile->samples.items[sample];

    return &weighing->runs[own->labels][own->is_base];
}

static void find_runs(struct weighing *weighing, struct report *report, const uint8_t *fates,
                      bool of_base)
{
    const struct profile *profile = report->profile;
    struct key_table numbers = {0};
    size_t first = report->runs.count;

    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        uint32_t *run = run_of(weighing, i);

        if (sample->is_base != of_base ||
            (report->is_comparison && fates[compared_labels(profile, sample)] & RUN_LEFT_OUT))
            continue;
        if (*run == NO_ID) {
            int64_t number = run_number(profile, sample->labels);

            *run = (uint32_t)first + key_table_add(&numbers, &number, sizeof(number), NULL);
        }
        if (*run >= report->runs.count)
            ARRAY_PUSH(report->runs, (struct run){.of_base = of_base, .scale = 1});
        report->runs.items[*run].total += llabs(sample_values(profile, i)[report->type_index]);
    }
    report->run_counts[of_base] = (uint32_t)(report->runs.count - first);
    key_table_release(&numbers);
}

static void normalize(struct report *report)
{
    double mean = 0;

    for (size_t i = 0; i < report->run_counts[1]; i++)
        mean += (double)report->runs.items[i].total / report->run_counts[1];
    for (size_t i = 0; i < report->runs.count; i++)
        if (report->runs.items[i].total)
            report->runs.items[i].scale = mean / (double)report->runs.items[i].total;
}

/* A count of 1 cannot be divided among runs, so both sides are then multiplied up instead. */
static uint64_t count_runs_shown(const struct report *report)
{
    const struct unit *unit = find_unit(report->type.unit);
    uint64_t multiple = report->run_counts[0];

    if (!multiple || !report->run_counts[1] || (unit && unit->scale <= COARSEST_DIVISIBLE))
        return 1;
    while (multiple % report->run_counts[1])
        multiple += report->run_counts[0];
    return report->profile->magnitude > MAX_MAGNITUDE / multiple ? 1 : multiple;
}

/* The samples that two snapshots share cancel, and so does their error, unless one is scaled. Then
 * they count (scale - 1) times, and the later one's others as usual. */
static void discount_shared_samples(struct weighing *weighing, const struct report *report)
{
    double scale = report->runs.count ? report->runs.items[report->runs.count - 1].scale : 1;

    if (!report->options->normalize)
        weighing->variance_factors[0] = weighing->variance_factors[1] = 0;
    else if (report->measure.heap && report->measure.heap != HEAP_ALLOCATED)
        return; /* which blocks both hold is unknown */
    else if (report->snapshots == BASE_IS_EARLIER)
        weighing->variance_factors[1] = 1 - 2 * scale;
    else if (scale > 0)
        weighing->variance_factors[0] = 1 - 2 / scale;
}

void weighing_init(struct weighing *weighing, struct report *report, const uint8_t *fates)
{
    size_t set_count = key_table_count(&report->profile->label_sets);

    *weighing = (struct weighing){report, xcalloc(set_count, sizeof(*weighing->runs)), {1, 1}};
    for (size_t set = 0; set < set_count; set++)
        weighing->runs[set][0] = weighing->runs[set][1] = NO_ID;
    find_runs(weighing, report, fates, true);
    find_runs(weighing, report, fates, false);
    report->runs_shown = count_runs_shown(report);
    if (report->options->normalize)
        normalize(report);
    if (report->snapshots)
        discount_shared_samples(weighing, report);
}

void weighing_release(struct weighing *weighing)
{
    free(weighing->runs);
}

static int by_run(const void *left, const void *right, void *weighing)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(*run_of(weighing, a), *run_of(weighing, b));

    return order ? order : COMPARE(a, b);
}

sample_order order_samples(const struct weighing *weighing)
{
    const struct report *report = weighing->report;
    sample_order order = {0};

    for (uint32_t i = 0; i < report->profile->samples.count; i++)
        if (*run_of(weighing, i) != NO_ID)
            ARRAY_PUSH(order, i);
    if (report->is_comparison && report->runs.count > 2)
        ARRAY_SORT(order, by_run, weighing);
    return order;
}

/* Of a sample whose value was multiplied by `factor` to give `value`. */
static double variance_of(const struct report *report, size_t sample, double value, double factor)
{
    bool of_base = report->profile->samples.items[sample].is_base;
    int64_t count = sample_count(report, sample);

    /* Counts are taken as Poisson, which errs on the safe side for a steady timer. */
    if (!report->measure.heap)
        return count ? value * value / (double)count : 0;
    if (value == 0)
        return 0;

    /* A side that was sampled more thinly may have missed these blocks, and then has no sample to
     * bear that error. */
    int64_t other = report->is_comparison ? report->heap_sampling[!of_base].narrowest : 0;
    return fabs(value) * factor *
           variance_per_unit(report->profile, &report->heap_sampling[of_base], sample,
                             report->type_index, other);
}

struct cost weigh_sample(const struct weighing *weighing, size_t sample)
{
    const struct report *report = weighing->report;
    int64_t value = sample_values(report->profile, sample)[report->type_index];
    uint32_t id = *run_of(weighing, sample);
    const struct run *run = &report->runs.items[id];
    double runs = report->is_comparison ? report->run_counts[run->of_base] : 1;
    double factor = run->scale * (double)report->runs_shown / runs;

    if (factor != 1)
        value = saturating_round((double)value * factor);

    double squared = (double)value * (double)value;
    return (struct cost){
        .value = run->of_base ? -value : value,
        .base = run->of_base ? value : 0,
        .variance = weighing->variance_factors[run->of_base] *
                    variance_of(report, sample, (double)value, factor),
        .squares = squared * runs * runs,
        .in_run = (double)value * runs,
        .run = id,
    };
}
