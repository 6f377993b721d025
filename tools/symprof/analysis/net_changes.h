/* What is left of a comparison once equal stacks have cancelled. */
#ifndef SYMPROF_ANALYSIS_NET_CHANGES_H
#define SYMPROF_ANALYSIS_NET_CHANGES_H

#include "analysis/sites.h"
#include "analysis/weighing.h"

/* pprof's total under --base: the sum of each stack's change, without signs. */
int64_t sum_of_changes(const struct weighing *weighing, const struct sites *sites);

/* For each of the profile's samples, whether its stack shrank. Only samples that pass the label
 * filters count, by the `fates` of tag_filter.h. The caller frees the array. */
bool *find_shrunken(const struct weighing *weighing, const struct sites *sites,
                    const uint8_t *fates);

#endif
