/* A thread's own part: it enters the registry when it begins, and leaves when it ends. */
#ifndef SAMPLER_PROCESS_THREAD_LIFE_H
#define SAMPLER_PROCESS_THREAD_LIFE_H

#include "sigsafe/thread.h"

#include <pthread.h>

/* Set when a thread is made in a forked child before our fork handler has run, as by another one.
 */
extern atomic_bool threads_went_unseen;

/* Sets up modules, handlers and the calling thread, once. Other libraries' constructors can run
 * before ours, and start threads or profiles. */
void process_init(void);

/* The calling thread's record, made if need be. NULL without memory. */
struct sampled_thread *thread_self(void);

/* Starts a thread that is never sampled, and receives none of the host's signals. */
int thread_create_helper(pthread_t *handle, void *(*routine)(void *), void *argument);

#endif
