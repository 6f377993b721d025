/* Owns the sampling signal, while the host sees the settings that it made itself.
 * sigsafe/host_signal.h explains the stand-in signal. */
#ifndef SAMPLER_PROCESS_SIGNALS_H
#define SAMPLER_PROCESS_SIGNALS_H

#include "sigsafe/host_signal.h"

#include <signal.h>

/* The C library's own sigaction, which sanitizers do not replace. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) extern __typeof__(sigaction) __sigaction;

/* Whether the host's calls come to our wrappers; not if we were loaded by dlopen. */
bool signals_are_wrapped(void);

/* Installs the handlers, for good: a signal can arrive after its clock has stopped. `number` is 0
 * for the default. */
void signals_install(int number);

/* For a host with an ITIMER_PROF, which expires on the same ticks as our timers. Were its signal
 * blocked in our handler, the kernel would pass it to a sleeping thread, and end that one's wait.
 */
void signals_share_ticks(void);

/* Installs a handler of our own for another signal, unless the host has set anything for it. */
bool signals_install_if_default(int number, void (*handler)(int));

/* Whether the handlers are installed and this is no child of vfork, which shares our memory. */
bool signals_are_ours(void);
void signals_reset_after_fork(void);

/* All but those that the C library sends between threads, which must never wait. */
signal_bits host_signals(void);

/* Brackets work that no handler on this thread may interrupt. */
signal_bits signals_block(void);
void signals_restore(signal_bits mask);

/* Between the host's view of a mask and the real one. `has_stand_in` is the host's own wish for
 * the stand-in signal, which the real mask has no room for. */
void mask_to_real(sigset_t *set);
void mask_to_host(sigset_t *set, bool has_stand_in);

/* Turns a mask that was inherited from code that knows nothing of us into a real one. */
signal_bits mask_adopt(signal_bits mask);

/* The calling thread's mask as the host sees it, from the real one. */
void mask_of_thread_to_host(sigset_t *set);

#endif
