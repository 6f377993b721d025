/* Notes on stacks that are lost, cut or unnamed. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_STACKS_H
#define SYMPROF_ANALYSIS_DIAGNOSE_STACKS_H

#include "analysis/totals.h"

void diagnose_stacks(struct report *report, const struct totals *totals);

#endif
