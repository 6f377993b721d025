/* How far a heap profile's values may be off, because only some blocks were recorded. */
#ifndef SYMPROF_ANALYSIS_HEAP_SAMPLING_H
#define SYMPROF_ANALYSIS_HEAP_SAMPLING_H

#include "profile/profile.h"

/* Of one side. Intervals are mean bytes between samples: 1 is exact, and 0 unknown. */
struct heap_sampling {
    int64_t unlabelled; /* the interval of the samples that do not give their own */
    int64_t narrowest, widest;
};

struct heap_sampling find_heap_sampling(const struct profile *profile, bool of_base);

/* The variance of a sample's value in a heap type, over that value. It is taken to have been
 * sampled at `least_interval` if that is wider than its own. */
double variance_per_unit(const struct profile *profile, const struct heap_sampling *sampling,
                         size_t sample, size_t type, int64_t least_interval);

/* Whether it has a value in any heap type. */
bool is_heap_sample(const struct profile *profile, size_t sample);

#endif
