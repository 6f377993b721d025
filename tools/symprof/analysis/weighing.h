/* What each sample counts for: runs are averaged, and --normalize scales them. A side without
 * numbered runs is one run. */
#ifndef SYMPROF_ANALYSIS_WEIGHING_H
#define SYMPROF_ANALYSIS_WEIGHING_H

#include "analysis/report.h"

struct weighing {
    const struct report *report;
    uint32_t (*runs)[2]; /* for each label set, on the new side and in the base; or NO_ID */
    double variance_factors[2];
};

/* Fills in the report's runs. `fates` are those of tag_filter.h. */
void weighing_init(struct weighing *weighing, struct report *report, const uint8_t *fates);
void weighing_release(struct weighing *weighing);

/* The ids of the profile's samples, run by run, without the runs that are left out. */
typedef ARRAY(uint32_t) sample_order;
sample_order order_samples(const struct weighing *weighing);

/* For a sample that order_samples lists. */
struct cost weigh_sample(const struct weighing *weighing, size_t sample);

#endif
