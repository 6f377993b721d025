/* Tells the time in which a thread waits for a core from that in which it has one. */
#ifndef SAMPLER_SOURCES_WALL_READINESS_H
#define SAMPLER_SOURCES_WALL_READINESS_H

#include "sources/wall/wall_thread.h"

/* For a thread that is not blocked: how much of `elapsed_ns` to take for a wait. `cpu_ns` is its
 * CPU clock, and `has_run` says whether that has moved in this time. */
int64_t readiness_take(struct thread *thread, struct wall_round *round, int64_t elapsed_ns,
                       int64_t cpu_ns, bool has_run);

/* Asks the kernel, and tells the round if the thread has been starved. Returns whether it says. */
bool readiness_check(struct thread *thread, struct wall_round *round);

#endif
