/* The perf clock, which signals a thread after each period of its user time. */
#ifndef SAMPLER_SIGSAFE_PERF_EVENT_H
#define SAMPLER_SIGSAFE_PERF_EVENT_H

#include "sigsafe/thread.h"

/* Opens a disabled event for a thread. Returns a descriptor or a negative errno. */
int perf_event_open_clock(int tid, int64_t period_ns);

/* For the calling thread, which is claimed. On failure notes why, and the timer carries on. */
void perf_event_start(struct sampled_thread *thread, int signal);

void perf_event_stop(struct sampled_thread *thread);

#endif
