/* The time that threads spend off their cores, for a wall-clock profile. The scheduler's clocks say
 * how long that was, and each round looks in /proc at where and why. */
#ifndef SYMPROF_OUTSIDE_WAITING_H
#define SYMPROF_OUTSIDE_WAITING_H

#include "outside/tally.h"

/* Each of these two follows a reading of the clocks. The first comes before the samples since the
 * last round are taken in, and leaves with each thread the locks that it has held all that time. */
void confirm_held_locks(struct tasks *tasks);
void visit_threads(struct tasks *tasks, struct tally *tally);

/* Charges the rest of its life. Its CPU time must be final. */
void close_waiting(struct tally *tally, struct traced_thread *thread);

#endif
