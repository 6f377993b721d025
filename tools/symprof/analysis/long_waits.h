/* Picks the long waits of threads that work, and tells stalls from ordinary waits for work. */
#ifndef SYMPROF_ANALYSIS_LONG_WAITS_H
#define SYMPROF_ANALYSIS_LONG_WAITS_H

#include "analysis/wait_context.h"

/* Of those that pass the filters. The caller frees both lists. */
struct long_waits {
    unbroken_waits stalled, ordinary;
};

struct long_waits find_long_waits(const struct wait_context *context, int64_t shortest_ns);

#endif
