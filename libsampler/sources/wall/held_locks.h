/* A thread is told of the locks that it may come to hold while others wait, and labels its own
 * samples while it does. Both of these take a claimed thread. */
#ifndef SAMPLER_SOURCES_WALL_HELD_LOCKS_H
#define SAMPLER_SOURCES_WALL_HELD_LOCKS_H

#include "sources/wall/wall_thread.h"
#include "waits/labels.h"

/* Returns whether the thread's last sample lacks the lock, and its next could have it. */
bool held_locks_note(struct thread *thread, struct futex futex, int64_t now_ns);

enum stack_age { NEW_STACK, LAST_STACK };

/* Adds the locks that the thread holds while others wait, for a sample with the stack that it has
 * now. For one with its last stack, it must have held them then too. */
void held_locks_label(struct thread *thread, enum stack_age age, struct wait_labels *labels);

#endif
