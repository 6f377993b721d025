/* What wrappers do to the running profiles before a call that may end this program, or take its
 * files out of its reach. All of these keep errno, and leave a vfork parent's profiles alone. */
#ifndef SAMPLER_INTERPOSE_LEAVING_H
#define SAMPLER_INTERPOSE_LEAVING_H

#include "control/ending.h"
#include "signals/handover.h"

/* A seccomp filter may follow. It could kill the host for any call, so from now on before_exit
 * makes none. */
void before_sandboxing(void);

void before_exit(void);

void before_daemon(void);
void after_staying(void);

/* The new program also inherits the host's own signal settings. */
void before_exec(struct handover *handover);
void after_failed_exec(const struct handover *handover);

#endif
