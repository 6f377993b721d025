/* Accounts for one thread's elapsed time. It goes to the stack that the thread is blocked in; to
 * its last known stack, if it is waiting for a core; or else to its next tick. All of these take a
 * claimed thread. */
#ifndef SAMPLER_SOURCES_WALL_VISIT_H
#define SAMPLER_SOURCES_WALL_VISIT_H

#include "sources/wall/wall_thread.h"

void visits_begin(struct sampler *sampler, struct thread *thread);

/* Accounts for the time since the last visit. Returns whether the thread is still blocked where it
 * was, has newly blocked, or is running. */
enum visit_outcome { STILL_BLOCKED, NEWLY_BLOCKED, NOT_BLOCKED };
enum visit_outcome visit(struct thread *thread, struct wall_round *round);

void visits_end(struct thread *thread);

/* Takes the time of the threads that ended before any visit, and that no later one has taken. */
int64_t take_unvisited_ns(void);

#endif
