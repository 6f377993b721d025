/* Notes that the rows shown rest on few samples, though the profile as a whole has enough. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_ROWS_H
#define SYMPROF_ANALYSIS_DIAGNOSE_ROWS_H

#include "analysis/totals.h"

enum { ENOUGH_SAMPLES = 100 };

void diagnose_rows(struct report *report, const struct totals *totals);

/* A sentence of advice, with a blank before it. */
const char *how_to_get_samples(const struct totals *totals);

#endif
