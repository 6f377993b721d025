/* Our handlers, and the host's view of the actions that they displace. */
#ifndef SAMPLER_SIGNALS_ACTIONS_H
#define SAMPLER_SIGNALS_ACTIONS_H

#include "signals/signals.h"

/* The C library's own sigaction, which sanitizers do not replace. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) extern __typeof__(sigaction) __sigaction;

/* Installs the handler, for good: a signal can arrive after its clock has stopped. `is_wrapped`
 * says whether the host's calls come to our wrappers. */
void signals_install(int number, signal_handler *handler, bool is_wrapped);

/* Makes `number` the sampling signal, and gives the old one back to the host for good. In between,
 * `restart_clocks` must see to it that none sends the old one. Call it with signals blocked. */
void signals_move_to(int number, void (*restart_clocks)(void));

/* Puts host_signal_guard before all that the host sets for SIGPROF from now on, but SIG_IGN.
 * Sampling must have left that signal for good. */
void signals_guard_sigprof(void);

/* For a host with an ITIMER_PROF, which expires on the same ticks as our timers. Were its signal
 * blocked in our handler, the kernel would pass it to a sleeping thread, and end that one's wait.
 */
void signals_share_ticks(void);

/* Installs a handler of our own for another signal, unless the host has set anything for it. */
bool signals_install_if_default(int number, signal_handler *handler);

/* Whether this is the sampling signal or the stand-in, and the host has only a view of it. */
bool signal_is_displaced(int number);

bool host_handler_is(int number, sighandler_t handler);

static inline bool host_ignores(int number)
{
    return host_handler_is(number, SIG_IGN);
}

/* sigaction as the host sees it. */
int host_sigaction(int number, const struct sigaction *action, struct sigaction *old);

/* For a signal that is not displaced, whose action the C library has just set by itself. */
void signals_note_plain_action(int number);

void signals_reset_after_fork(void);

#endif
