#include "commands/record/escort.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"

static void begin(struct escort *escort, const pid_list *processes, bool from_exec)
{
    struct error error;

    escort->state = ESCORT_RECORDS;
    if (!witness_begin(escort->witness, processes, from_exec, &error)) {
        complain("cannot profile the command: %s.", error.text);
        escort->state = ESCORT_FAILED;
    }
}

static void before_exec(struct companion *companion, pid_t child)
{
    struct escort *escort = (struct escort *)companion;

    escort->child = child;
    escort->start = monotonic_seconds() + escort->request->delay;
    if (escort->request->delay == 0)
        begin(escort, &(pid_list){&child, 1, 1}, true);
}

/* Daemons that the command has left behind are our children too. */
static void begin_late(struct escort *escort, const pid_list *strangers)
{
    pid_list all = list_descendants(getpid(), strangers);

    for (size_t i = 1; i < all.count; i++) {
        if (all.items[i] == escort->child) {
            all.items[i] = all.items[0];
            all.items[0] = escort->child;
        }
    }
    if (all.count)
        begin(escort, &all, false);
    free(all.items);
}

static double work(struct companion *companion, const pid_list *strangers)
{
    struct escort *escort = (struct escort *)companion;
    double left = escort->start - monotonic_seconds();

    if (escort->state == ESCORT_WAITS && left > 0)
        return left;
    if (escort->state == ESCORT_WAITS)
        begin_late(escort, strangers);
    return escort->state == ESCORT_RECORDS ? witness_work(escort->witness) : INFINITY;
}

static void before_reaping(struct companion *companion)
{
    struct escort *escort = (struct escort *)companion;

    if (escort->state == ESCORT_RECORDS)
        witness_read_clocks(escort->witness);
}

struct escort escort_of(struct witness *witness, const struct request *request)
{
    return (struct escort){
        {before_exec, work, before_reaping}, witness, request, 0, 0, ESCORT_WAITS};
}
