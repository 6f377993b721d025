/* Notes on how the processes ran and ended. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_RUN_H
#define SYMPROF_ANALYSIS_DIAGNOSE_RUN_H

#include "analysis/totals.h"

void diagnose_run(struct report *report, const struct totals *totals);

#endif
