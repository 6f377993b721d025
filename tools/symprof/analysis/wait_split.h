/* Wall-clock time by the kind of wait. */
#ifndef SYMPROF_ANALYSIS_WAIT_SPLIT_H
#define SYMPROF_ANALYSIS_WAIT_SPLIT_H

#include "analysis/report.h"
#include "profile/wait_labels.h"

struct wait_split {
    bool has_kinds;                      /* some sample says what it waited for */
    int64_t values[WAIT_KIND_COUNT + 1]; /* the last is NOT_WAITING */
    int64_t total;
};

/* Of one side, before any filter. */
struct wait_split split_waits(const struct report *report, const struct wait_labels *labels,
                              bool of_base);
/* Of the new side's samples that pass the filters. */
struct wait_split split_selected_waits(const struct report *report,
                                       const struct wait_labels *labels);

/* Such as "40% lock, 10% sleep", with the largest first. */
const char *describe_split(const struct wait_split *split);

bool is_of_wall_time(const struct report *report);

/* Fails, with the remedy, unless the report is of wall-clock time with kinds of wait. */
bool can_find_waits(const struct report *report, struct error *error);

#endif
