/* The sums from which the header and the notes are written. */
#ifndef SYMPROF_ANALYSIS_TOTALS_H
#define SYMPROF_ANALYSIS_TOTALS_H

#include "analysis/report.h"

/* The whole of one side of a report, before any filter. */
struct totals {
    bool of_base;
    int64_t value, count;
    int64_t lost;         /* the part of `value` whose stacks are unknown */
    bool is_from_outside; /* symprof sampled its processes by perf events */
    int64_t stackless;    /* the part that is kernel time without a stack */
    int64_t user, kernel, running, blocked;
    /* From the facts, which other profilers do not record: 0 if unknown. */
    int64_t cpu_ns, elapsed_ns, processes;
    bool is_cpu_time, is_wall_time;
    bool is_stretch; /* and not the whole run */
    bool has_heap;   /* in a report on the heap: some block was recorded, if not in this type */
};

struct totals side_totals(const struct report *report, bool of_base);

struct run_range {
    int64_t least, most;
};

/* Of the totals of one side's runs. */
struct run_range range_of_runs(const struct report *report, bool of_base);

/* How many runs were recorded for one side, whether they are numbered or not. */
size_t count_recordings(const struct report *report, bool of_base);

#endif
