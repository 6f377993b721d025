/* Sums perf's samples, and gives each kind of event a sample type. */
#ifndef SYMPROF_INPUT_PERF_EVENTS_H
#define SYMPROF_INPUT_PERF_EVENTS_H

#include "input/perf_lines.h"

/* Starts zeroed. The types are known only once all samples are. */
struct perf_events {
    struct key_table kind_index, sum_index;
    ARRAY(struct event_kind) kinds;
    ARRAY(struct event_sum) sums;
};

bool perf_events_add(struct perf_events *events, const struct perf_heading *heading,
                     struct sample sample, struct error *error);

/* Gives the profile its types and samples. */
bool perf_events_finish(const struct perf_events *events, struct profile *profile,
                        struct error *error);

void perf_events_release(struct perf_events *events);

#endif
