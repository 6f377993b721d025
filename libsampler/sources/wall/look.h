/* Looks at a claimed thread from outside: where it is blocked, and what for. */
#ifndef SAMPLER_SOURCES_WALL_LOOK_H
#define SAMPLER_SOURCES_WALL_LOOK_H

#include "sources/wall/wall_thread.h"

/* Sets the thread's visits.cpu_ns, and if it is blocked, its wait and visits.tally. Returns false
 * if it woke meanwhile. */
bool look_at(struct thread *thread, struct wall_round *round);

/* The tally for its wait for a core, under the last stack that is known of it; or 0. It
 * opens no file, so any thread may call it. */
uint32_t tally_of_readiness(struct thread *thread);

#endif
