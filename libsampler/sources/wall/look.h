/* Looks at a claimed thread from outside: where it is blocked, and what for. */
#ifndef SAMPLER_SOURCES_WALL_LOOK_H
#define SAMPLER_SOURCES_WALL_LOOK_H

#include "sources/wall/wall_thread.h"

/* Sets the thread's visits.cpu_ns, and if it is blocked, its wait and visits.tally. Returns false
 * if it woke meanwhile. */
bool look_at(struct thread *thread, struct wall_round *round);

/* The tally for a wait that has no stack of its own, under the last that is known; or 0. It opens
 * no file, so any thread may call it. */
uint32_t tally_of_last_stack(struct thread *thread, enum wait_kind kind);

#endif
