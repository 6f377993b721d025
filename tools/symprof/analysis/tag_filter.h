/* --tagfocus and --tagignore. */
#ifndef SYMPROF_ANALYSIS_TAG_FILTER_H
#define SYMPROF_ANALYSIS_TAG_FILTER_H

#include "analysis/options.h"
#include "profile/profile.h"

/* Sets rejected[i] for each label set i that the filters leave out. Adds a description of each
 * filter to `descriptions`, and warns of one that matches nothing. */
void reject_label_sets(const struct profile *profile, const struct analysis_options *options,
                       bool *rejected, string_list *descriptions);

#endif
