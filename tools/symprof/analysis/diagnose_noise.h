/* Notes on what the errors of a comparison cover, and what they do not. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_NOISE_H
#define SYMPROF_ANALYSIS_DIAGNOSE_NOISE_H

#include "analysis/totals.h"

/* `totals` are the new side's. */
void diagnose_noise(struct report *report, const struct totals *totals);

#endif
