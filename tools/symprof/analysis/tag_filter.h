/* --tagfocus, --tagignore and --no-idle. */
#ifndef SYMPROF_ANALYSIS_TAG_FILTER_H
#define SYMPROF_ANALYSIS_TAG_FILTER_H

#include "analysis/report.h"

/* What the filters do to a label set. One that picks runs changes what a mean is taken over. */
enum { SET_REJECTED = 1, RUN_LEFT_OUT = 2 };

/* Fills in `fates`, which has an entry for each label set, and adds to the report's filters. Warns
 * of one that matches nothing. Fails if one would pick a process or thread on one side of a
 * comparison alone. */
bool filter_label_sets(struct report *report, uint8_t *fates, struct error *error);

#endif
