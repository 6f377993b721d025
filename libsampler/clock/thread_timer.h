/* A timer on one thread's CPU clock. The kernel looks at it on each tick that finds the thread
 * running, so it never wakes a sleeper, and it ends with exec. */
#ifndef SAMPLER_CLOCK_THREAD_TIMER_H
#define SAMPLER_CLOCK_THREAD_TIMER_H

#include "sigsafe/thread.h"

/* A failure is noted in the recording; the thread's time then shows as not sampled. */
void thread_timer_start(struct sampled_thread *thread);

#endif
