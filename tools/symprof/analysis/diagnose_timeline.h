/* What the header and the notes say about a timeline, and about a stretch of one. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_TIMELINE_H
#define SYMPROF_ANALYSIS_DIAGNOSE_TIMELINE_H

#include "analysis/totals.h"

/* Adds the header's lines "Stretch:" and "Timeline:", if they apply. */
void describe_timeline(struct report *report);

void diagnose_timeline(struct report *report, const struct totals *totals);
void diagnose_compared_stretches(struct report *report, const struct totals *totals);

#endif
