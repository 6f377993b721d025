/* What a profile's sample types measure, and which of them a report shows. */
#ifndef SYMPROF_ANALYSIS_MEASURE_H
#define SYMPROF_ANALYSIS_MEASURE_H

#include "profile/profile.h"
#include "util/error.h"

/* Which blocks a heap type counts. */
enum heap_extent { NOT_HEAP, HEAP_ALLOCATED, HEAP_IN_USE, HEAP_AT_PEAK, HEAP_EXTENTS };

struct measure {
    enum heap_extent heap;
    bool counts_blocks; /* and not their bytes */
    bool is_contention;
    const char *noun; /* what follows "10% of", such as "the time" */
};

struct measure measure_of(struct value_type type);

/* These return the type's index, or NO_ID. `name` may also be a number. */
uint32_t find_sample_type(const struct profile *profile, const char *name);
uint32_t find_extent_type(const struct profile *profile, enum heap_extent extent,
                          bool counts_blocks);

/* Says which types there are, and how to record the one that is not. */
bool fail_for_type(const struct profile *profile, const char *flag, const char *name,
                   struct error *error);

#endif
