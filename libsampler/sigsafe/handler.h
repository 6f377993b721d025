#ifndef SAMPLER_SIGSAFE_HANDLER_H
#define SAMPLER_SIGSAFE_HANDLER_H

#include <signal.h>
#include <stdbool.h>

/* Must run with every signal blocked. */
void handle_sampling_signal(int number, siginfo_t *info, void *context);

/* Whether one of our clocks sent this signal to the calling thread. */
bool signal_is_ours(const siginfo_t *info);

#endif
