/* Recognizes a comparison of one run with itself at another moment. */
#ifndef SYMPROF_ANALYSIS_SNAPSHOTS_H
#define SYMPROF_ANALYSIS_SNAPSHOTS_H

#include "analysis/report.h"

/* Whether the other side holds every sample of this one. */
bool is_earlier_snapshot(const struct report *report, bool of_base);

#endif
