#include "analysis/waits.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/deadlocks.h"
#include "analysis/locks.h"
#include "analysis/long_waits.h"
#include "analysis/stalls.h"

/* Below a few periods, a length says little. */
enum { SHORTEST_STALL_NS = 20000000, PERIODS_IN_STALL = 4 };

void find_waits(struct waits *waits, const struct report *report)
{
    int64_t period = MIN(report->profile->period, INT64_MAX / PERIODS_IN_STALL);
    struct wait_context context;

    wait_context_init(&context, report);
    *waits = (struct waits){
        .deadlocks = find_deadlocks(report, &context.labels, false),
        .has_events = context.tracks.is_kept,
        .shortest_stall_ns = MAX(SHORTEST_STALL_NS, PERIODS_IN_STALL * MAX(period, 0)),
    };
    for (size_t i = 0; i < waits->deadlocks.count; i++) {
        struct deadlock *deadlock = &waits->deadlocks.items[i];

        for (size_t k = 0; k < deadlock->threads.count; k++)
            deadlock->threads.items[k].stack =
                stack_of_source(&context, deadlock->threads.items[k].sample);
    }

    struct long_waits long_waits = find_long_waits(&context, waits->shortest_stall_ns);
    waits->stalls = group_stalls(&context, &long_waits.stalled);
    waits->pauses = group_stalls(&context, &long_waits.ordinary);
    free(long_waits.stalled.items);
    free(long_waits.ordinary.items);

    waits->locks = find_locks(&context, &waits->stalls);
    for (size_t i = 0; i < report->samples.count; i++)
        if (context.labels.sets[report->samples.items[i].labels].kind == WAITS_FOR_LOCK)
            cost_add(&waits->lock_cost, report->samples.items[i].cost);
    wait_context_release(&context);
}

void waits_release(struct waits *waits)
{
    deadlocks_release(&waits->deadlocks);
    locks_release(&waits->locks);
    stalls_release(&waits->stalls);
    stalls_release(&waits->pauses);
}
