/* A block of s bytes is recorded with the chance p = 1 - exp(-(s + 1) / interval), and then counts
 * 1 / p times. */
#include "analysis/heap_sampling.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/measure.h"

bool is_heap_sample(const struct profile *profile, size_t sample)
{
    for (size_t i = 0; i < profile->types.count; i++)
        if (sample_values(profile, sample)[i] && measure_of(profile->types.items[i]).heap)
            return true;
    return false;
}

static int64_t interval_of(const struct profile *profile, const struct heap_sampling *sampling,
                           size_t sample)
{
    const struct label *label =
        profile_find_label(profile, profile->samples.items[sample].labels, LABEL_INTERVAL);

    return label && label->number > 0 ? label->number : sampling->unlabelled;
}

static bool is_mapping(const struct profile *profile, size_t sample)
{
    const struct label *kind =
        profile_find_label(profile, profile->samples.items[sample].labels, LABEL_KIND);

    return kind && strcmp(kind->text, KIND_MAPPING) == 0;
}

struct heap_sampling find_heap_sampling(const struct profile *profile, bool of_base)
{
    struct heap_sampling sampling = {.narrowest = INT64_MAX};

    for (size_t i = 0; i < profile->processes.count; i++)
        if ((profile->processes.items[i].base == 1) == of_base)
            sampling.widest = MAX(sampling.widest, profile->processes.items[i].heap_interval);
    if (sampling.widest)
        sampling.unlabelled = 1;
    else if (profile->period_type.unit && strcmp(profile->period_type.unit, "bytes") == 0)
        sampling.unlabelled = MAX(profile->period, 0);

    for (size_t i = 0; i < profile->samples.count; i++) {
        if (profile->samples.items[i].is_base != of_base || !is_heap_sample(profile, i) ||
            is_mapping(profile, i))
            continue;
        sampling.narrowest = MIN(sampling.narrowest, interval_of(profile, &sampling, i));
        sampling.widest = MAX(sampling.widest, interval_of(profile, &sampling, i));
    }
    if (!sampling.widest)
        sampling.widest = sampling.unlabelled;
    sampling.narrowest = MIN(sampling.narrowest, sampling.widest);
    return sampling;
}

/* From its label, or else the mean of its blocks; 0 if unknown. */
static double block_size(const struct profile *profile, size_t sample)
{
    const struct label *label =
        profile_find_label(profile, profile->samples.items[sample].labels, LABEL_BYTES);
    const int64_t *values = sample_values(profile, sample);

    if (label && label->number > 0)
        return (double)label->number;
    for (enum heap_extent extent = HEAP_ALLOCATED; extent <= HEAP_IN_USE; extent++) {
        uint32_t bytes = find_extent_type(profile, extent, false);
        uint32_t blocks = find_extent_type(profile, extent, true);

        if (bytes != NO_ID && blocks != NO_ID && values[blocks])
            return fabs((double)values[bytes] / (double)values[blocks]);
    }
    return 0;
}

double variance_per_unit(const struct profile *profile, const struct heap_sampling *sampling,
                         size_t sample, size_t type, int64_t least_interval)
{
    int64_t interval = MAX(interval_of(profile, sampling, sample), least_interval);

    if (interval <= 1 || is_mapping(profile, sample))
        return 0;

    double size = block_size(profile, sample);
    double odds_against = 1 / expm1((size + 1) / (double)interval);

    if (measure_of(profile->types.items[type]).counts_blocks)
        return odds_against;
    /* Small blocks have the largest error, so an unknown size counts as one. */
    return size > 0 ? size * odds_against : (double)interval;
}
