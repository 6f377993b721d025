/* Judges the changes in a comparison. */
#ifndef SYMPROF_ANALYSIS_REGRESSION_H
#define SYMPROF_ANALYSIS_REGRESSION_H

#include "analysis/report.h"

/* Whether a change is larger than its sampling error. */
bool is_significant(struct cost change);

/* Whether the total, or any node's flat value, grew by more than both its sampling error and
 * `fail_above` percent of the base's total. If so, `reason` says which. */
bool find_regression(const struct report *report, double fail_above, struct error *reason);

#endif
