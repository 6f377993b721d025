/* Notes on processes that have not ended normally, and on parts that are missing. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_ENDINGS_H
#define SYMPROF_ANALYSIS_DIAGNOSE_ENDINGS_H

#include "analysis/totals.h"

void diagnose_endings(struct report *report, const struct totals *totals);
/* For a heap, the ending decides which moment "in use" refers to. */
void diagnose_heap_endings(struct report *report, const struct totals *totals);

#endif
