/* The lines of the header that only a heap profile has. */
#ifndef SYMPROF_ANALYSIS_HEAP_HEADER_H
#define SYMPROF_ANALYSIS_HEAP_HEADER_H

#include "analysis/totals.h"

void describe_heap(struct report *report, const struct totals *totals);

#endif
