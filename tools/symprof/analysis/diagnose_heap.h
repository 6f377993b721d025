/* Notes on what a heap profile missed, and on how to read its figures. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_HEAP_H
#define SYMPROF_ANALYSIS_DIAGNOSE_HEAP_H

#include "analysis/totals.h"

void diagnose_heap(struct report *report, const struct totals *totals);

#endif
