/* Notes on deadlocks, on a lack of cores and on idle threads. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_WAITS_H
#define SYMPROF_ANALYSIS_DIAGNOSE_WAITS_H

#include "analysis/totals.h"

void diagnose_waits(struct report *report, const struct totals *totals);

#endif
