#ifndef SAMPLER_INTERPOSE_SIGNAL_WAITS_H
#define SAMPLER_INTERPOSE_SIGNAL_WAITS_H

#include <signal.h>

/* The timeout is a struct timespec of either size. */
typedef int timed_signal_wait(const sigset_t *set, siginfo_t *info, const void *timeout);

/* sigtimedwait as the host sees it: it gives the host its own sampling signals, and never ours. */
int wait_for_host_signal(timed_signal_wait *real_wait, const sigset_t *set, siginfo_t *info,
                         const void *timeout);

#endif
