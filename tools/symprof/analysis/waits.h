/* What threads waited for, in a wall-clock profile: deadlocks, contended locks and stalls. */
#ifndef SYMPROF_ANALYSIS_WAITS_H
#define SYMPROF_ANALYSIS_WAITS_H

#include "analysis/wait_results.h"
#include "analysis/wait_split.h"

struct waits {
    deadlock_list deadlocks;   /* whatever the filters */
    lock_list locks;           /* costliest first */
    struct cost lock_cost;     /* of them all */
    bool has_events;           /* without them no stall is found */
    int64_t shortest_stall_ns; /* what is briefer does not count */
    stall_list stalls;         /* by their longest */
    stall_list pauses; /* waits as long as stalls, but where their threads ordinarily wait */
};

/* The report must pass can_find_waits. Filters choose among the waits, but the holders are found
 * in the whole profile. In a comparison, all but the costs of locks is of the new side. */
void find_waits(struct waits *waits, const struct report *report);
void waits_release(struct waits *waits);

#endif
