/* Brackets a call that, if it succeeds, ends this program without its exit handlers. All of these
 * keep errno, and do nothing in a child of vfork. */
#ifndef SAMPLER_INTERPOSE_LEAVING_H
#define SAMPLER_INTERPOSE_LEAVING_H

#include "format/live.h"
#include "signals/handover.h"

void before_leaving(enum live_end end);
void after_staying(void);

/* The same for an exec, whose new program also inherits the host's own signal settings. */
void before_exec(struct handover *handover);
void after_failed_exec(const struct handover *handover);

#endif
