/* The note on a heap that is far from the resident size. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_RESIDENT_H
#define SYMPROF_ANALYSIS_DIAGNOSE_RESIDENT_H

#include "analysis/heap_totals.h"
#include "analysis/totals.h"

void diagnose_resident(struct report *report, const struct totals *totals,
                       const struct heap_totals *heap);

#endif
