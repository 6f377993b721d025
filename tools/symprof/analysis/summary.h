/* The text around a report: its header, and the notes that say what to distrust and what to do. */
#ifndef SYMPROF_ANALYSIS_SUMMARY_H
#define SYMPROF_ANALYSIS_SUMMARY_H

#include "analysis/figures.h"

/* The whole of one side of a report, before any filter. */
struct totals {
    bool of_base;
    int64_t value, count;
    int64_t lost; /* the part of `value` whose stacks are unknown */
    int64_t user, kernel, running, blocked;
    /* From the facts, which other profilers do not record: 0 if unknown. */
    int64_t cpu_ns, elapsed_ns, processes;
    bool is_cpu_time, is_wall_time;
};

struct totals side_totals(const struct report *report, bool of_base);

void write_header(struct report *report, const struct totals *totals);

/* About how the processes ran and ended. */
void diagnose_run(struct report *report, const struct totals *totals);
/* About stacks that are lost, cut or unnamed. */
void diagnose_stacks(struct report *report, const struct totals *totals);

void add_note(struct report *report, const struct totals *totals, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The name of a location's innermost function, or "". */
const char *location_name(const struct profile *profile, uint32_t location);

static inline struct figure format_duration(int64_t nanoseconds)
{
    return format_quantity(nanoseconds, "nanoseconds");
}

#endif
