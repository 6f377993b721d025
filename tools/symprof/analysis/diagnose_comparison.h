/* Notes on how the base's code was matched with the new side's. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_COMPARISON_H
#define SYMPROF_ANALYSIS_DIAGNOSE_COMPARISON_H

#include "analysis/totals.h"

/* `totals` are the new side's. */
void diagnose_comparison(struct report *report, const struct totals *totals);

#endif
