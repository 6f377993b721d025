/* The host's ITIMER_PROF also counts the time of the library's own thread, and so can expire on a
 * tick that finds that thread running. If it blocked the signal then, the kernel would wake one of
 * the host's sleepers with it. So it takes such signals itself, and drops those of a timer that
 * will soon expire again. */
#ifndef SAMPLER_SIGNALS_OWN_EXPIRIES_H
#define SAMPLER_SIGNALS_OWN_EXPIRIES_H

#include "signals/signals.h"

/* The host is starting its timer, and SIGPROF leads to `handler`, which begins with the call below.
 */
void own_expiries_expect(signal_handler *handler);

/* Returns true if the signal came to the library's thread, which has no TLS, and is dealt with. */
bool own_expiries_absorb(siginfo_t *info, ucontext_t *context);

/* For that thread, each time that it wakes. No other may ever run on its stack. */
void own_expiries_listen(const void *stack, size_t stack_size);

#endif
