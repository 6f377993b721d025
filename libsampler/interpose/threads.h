#ifndef SAMPLER_INTERPOSE_THREADS_H
#define SAMPLER_INTERPOSE_THREADS_H

#include <pthread.h>

/* pthread_create as the host sees it, on top of the real one. */
int create_host_thread(__typeof__(&pthread_create) real_create, pthread_t *handle,
                       const pthread_attr_t *attributes, void *(*routine)(void *), void *argument);

#endif
