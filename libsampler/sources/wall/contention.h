/* Follows a wait to the thread that holds the lock. That thread is told of the lock, and from then
 * on labels its own samples while it holds it. All of these take a claimed thread. */
#ifndef SAMPLER_SOURCES_WALL_CONTENTION_H
#define SAMPLER_SOURCES_WALL_CONTENTION_H

#include "sources/wall/wall_thread.h"
#include "waits/labels.h"

/* For a thread that is blocked in `wait`: brings what it says of its holder up to date, and tells
 * the holder. Returns whether that has changed. It is sure only if the thread has not run since.
 */
bool contention_update(struct thread *thread, struct wait *wait, struct wall_round *round);

enum stack_age { NEW_STACK, LAST_STACK };

/* Adds the locks that the thread holds while others wait, for a sample with the stack that it has
 * now. For one with its last stack, it must have held them then too. */
void contention_add_held_locks(struct thread *thread, enum stack_age age,
                               struct wait_labels *labels);

#endif
