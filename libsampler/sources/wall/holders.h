/* Follows a wait to the thread that holds the lock, and on to the one that that waits for. */
#ifndef SAMPLER_SOURCES_WALL_HOLDERS_H
#define SAMPLER_SOURCES_WALL_HOLDERS_H

#include "sources/wall/wall_thread.h"

/* For a claimed thread that is blocked: brings what its wait says of the holder up to date, and
 * tells the holder of the lock. Returns whether the wait has changed. It is sure only if the thread
 * has not run since. Its kind becomes WAITS_FOR_CPU if the thread has been given the lock. */
bool holders_update(struct thread *thread, struct wall_round *round);

#endif
