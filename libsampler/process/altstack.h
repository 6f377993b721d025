/* The alternate signal stack: ours, unless the host has one with room for a second signal. */
#ifndef SAMPLER_PROCESS_ALTSTACK_H
#define SAMPLER_PROCESS_ALTSTACK_H

#include "sigsafe/thread.h"

/* Both act on the calling thread. */
void altstack_install(struct sampled_thread *thread);
void altstack_remove(struct sampled_thread *thread);

#endif
