/* A heap profile as Go serves it: all that was ever allocated, and what is in use now. */
#ifndef SYMPROF_COMMANDS_AGENT_HEAP_TOTALS_H
#define SYMPROF_COMMANDS_AGENT_HEAP_TOTALS_H

#include "profile/stretches.h"

/* Starts zeroed. */
struct heap_totals {
    struct stretch_sum reading;
    struct profile latest;    /* the last reading */
    struct profile allocated; /* in those before it; has no records, and no labels of processes */
};

/* Once all the stretches of a reading are in `reading`. */
void heap_totals_end_reading(struct heap_totals *totals);

/* Into a zeroed profile. */
void heap_totals_give(const struct heap_totals *totals, struct profile *profile);

void heap_totals_release(struct heap_totals *totals);

#endif
