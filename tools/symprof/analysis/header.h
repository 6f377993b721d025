/* The lines that open a report. */
#ifndef SYMPROF_ANALYSIS_HEADER_H
#define SYMPROF_ANALYSIS_HEADER_H

#include "analysis/totals.h"

void write_header(struct report *report, const struct totals *totals);

#endif
