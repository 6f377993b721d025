/* A host may count on getting the lowest free descriptor, as in close(0) and then open, or may
 * close them all. So while it has other threads, ours must not appear in its table at all. */
#ifndef SAMPLER_BASE_DESCRIPTORS_H
#define SAMPLER_BASE_DESCRIPTORS_H

#include <stdbool.h>

/* Gives the calling thread an empty table of its own, since Linux 5.9. */
void descriptors_detach(void);

/* The thread registry keeps this count of the threads that use the host's table. */
void descriptors_add_users(int change);
void descriptors_reset_after_fork(void);

/* Runs `job`, which closes what it opens, and waits for it. It may run in a thread of its own, with
 * the caller's TLS and a small stack. */
void run_with_private_descriptors(void (*job)(void *), void *argument);

#endif
