/* The library's life in a process. It stays asleep, with no handler and no records, while nothing
 * could start a profile; its wrappers then only pass calls on. */
#ifndef SAMPLER_CONTROL_LIBRARY_H
#define SAMPLER_CONTROL_LIBRARY_H

#include "threads/thread.h"

/* Wakes the library if a profile may be started. Other libraries' constructors can run before ours
 * and start threads, so they come here too. Only the first call does anything. */
void library_init(void);

/* The first thing that a wrapper asks. In a child that _Fork or clone has made behind the C
 * library's back, it also drops what belongs to the parent. */
bool library_is_awake(void);

/* For a walk, which needs no more than the modules. */
void library_find_modules(void);

/* Wakes it, and reads the settings, once. Call it without the control lock. */
void library_prepare_to_profile(void);

/* Wakes it, and returns the calling thread's record. NULL without memory. */
struct thread *library_thread_self(void);

/* A wrapper calls this, for the trial that tells whether the host's calls reach the wrappers. */
void library_note_wrapper_reached(void);

/* For pthread_atfork. */
void library_after_fork_in_parent(void);
void library_after_fork_in_child(void);

#endif
