/* A thread's own part: it enters the registry when it begins, and leaves when it ends. */
#ifndef SAMPLER_THREADS_LIFE_H
#define SAMPLER_THREADS_LIFE_H

#include "threads/thread.h"

#include <pthread.h>

/* Call it once, before the others. */
void thread_life_init(void);

/* The calling thread's record, made if need be. NULL without memory. */
struct thread *thread_self(void);

/* pthread_create for a thread that registers itself, on top of the real one. */
int thread_create(__typeof__(&pthread_create) real_create, pthread_t *handle,
                  const pthread_attr_t *attributes, size_t stack_size, void *(*routine)(void *),
                  void *argument);

/* Whether a thread was made in a forked child before our fork handler ran, as by another one, and
 * so needs a scan. Asking clears it. */
bool threads_went_unseen(void);

#endif
