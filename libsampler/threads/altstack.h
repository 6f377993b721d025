/* The alternate signal stack: ours, unless the host has one with room for a second signal. */
#ifndef SAMPLER_THREADS_ALTSTACK_H
#define SAMPLER_THREADS_ALTSTACK_H

#include "threads/thread.h"

/* Both act on the calling thread. */
void altstack_install(struct thread *thread);
void altstack_remove(struct thread *thread);

/* sigaltstack as the host sees it. */
int host_sigaltstack(const stack_t *stack, stack_t *old);

/* sigsuspend with a real mask. GNU Pth, libcoro and QEMU make a coroutine by taking a signal on a
 * new alternate stack, and later jump back into that handler's frame. No tick may overwrite it. */
int host_sigsuspend(int (*real_suspend)(const sigset_t *), const sigset_t *mask);

#endif
