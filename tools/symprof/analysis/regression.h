/* The gate of --fail-above. */
#ifndef SYMPROF_ANALYSIS_REGRESSION_H
#define SYMPROF_ANALYSIS_REGRESSION_H

#include "analysis/report.h"

/* STATUS_REGRESSION if the total, or any node's flat value, grew by more than both its error and
 * `fail_above` percent of the base's total. STATUS_NOT_JUDGED if no growth could have shown.
 * `reason` explains either. Otherwise it is "", or says that noise could hide such growth. */
enum exit_status find_regression(const struct report *report, double fail_above,
                                 struct error *reason);

#endif
