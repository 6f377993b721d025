/* The whole of one side's heap, in every type, beside the resident size of its processes. */
#ifndef SYMPROF_ANALYSIS_HEAP_TOTALS_H
#define SYMPROF_ANALYSIS_HEAP_TOTALS_H

#include "analysis/report.h"

/* A sum is -1 if the profile lacks its type, or one of the processes lacks its fact. */
struct heap_totals {
    int64_t bytes[HEAP_EXTENTS], blocks[HEAP_EXTENTS];
    int64_t errors[HEAP_EXTENTS]; /* of `bytes` */
    int64_t resident, resident_anonymous, resident_peak, profiler_memory;
    int64_t shared;                /* in use in forked processes too, but counted once */
    const struct process *largest; /* NULL if another profiler wrote it */
};

struct heap_totals sum_heap(const struct report *report, bool of_base);

/* Whether a heap record includes "blocks", or "mappings". */
bool heap_includes(const struct process *process, const char *what);

#endif
