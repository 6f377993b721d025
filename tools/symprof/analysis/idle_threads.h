/* Threads that do next to nothing but wait for work, in a wall-clock profile. */
#ifndef SYMPROF_ANALYSIS_IDLE_THREADS_H
#define SYMPROF_ANALYSIS_IDLE_THREADS_H

#include "analysis/report.h"
#include "profile/wait_labels.h"

/* Running is work, and so is a wait that a thread does not choose. */
static inline bool is_work(enum wait_kind kind)
{
    return kind == NOT_WAITING || kind == WAITS_FOR_CPU || kind == WAITS_FOR_LOCK ||
           kind == WAITS_FOR_DISK;
}

/* For each thread in `labels`, whatever the filters. The caller frees the array. */
bool *find_idle_threads(const struct report *report, const struct wait_labels *labels);

/* The same for each label set. */
bool *find_idle_label_sets(const struct report *report);

#endif
