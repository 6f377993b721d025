/* Gives the host the sampling signals that are its own. */
#ifndef SAMPLER_SIGNALS_HOST_SIGNAL_H
#define SAMPLER_SIGNALS_HOST_SIGNAL_H

#include "signals/signals.h"

/* The host's handler and flags for the sampling signal or the stand-in. */
void host_signal_set_action(bool is_stand_in, signal_handler *handler, int flags);
signal_handler *host_signal_handler(bool is_stand_in);
bool host_has_displaced_handler(void);

/* The host's signals that arrive as soon as our handler returns to this context. */
signal_bits host_signals_due(const ucontext_t *context);

/* Passes on a sampling signal that is not ours. Returns false if the caller must resend it
 * instead, to be left pending: this thread now blocks it, and can take no more samples. */
bool host_signal_forward(siginfo_t *info, ucontext_t *context);

/* The handler of the stand-in. */
signal_handler host_signal_handle_stand_in;

/* Stands before the host's handler for SIGPROF while another signal takes the samples. A SIGPROF
 * that interrupts a sample arrives after it; the sampling handler brackets its work for that. */
signal_handler host_signal_guard;
void host_signal_begin_deferring(void);
void host_signal_end_deferring(void);
void host_signal_set_guarded(signal_handler *handler, int flags);
signal_handler *host_signal_guarded(int *flags);

/* Turns a forwarded signal's description back into the original. Returns the host's number. */
int host_signal_restore(siginfo_t *info);

/* The same for sigtimedwait, in which glibc reports pthread_kill as kill. */
int host_signal_restore_waited(siginfo_t *info);

/* The signal to send to a thread of this process when the host asks for `number`. Sent as it is,
 * the sampling signal could merge with one of ours that is pending, and be lost. */
int host_signal_to_send(int number);

/* Takes a stand-in that is pending for this thread, and gives its original description. */
bool host_signal_take_pending(siginfo_t *info);

/* The real mask cannot block the stand-in for its own sake, so one that the host means to block is
 * held here instead. The last of these delivers it, if the calling thread no longer blocks it. */
bool host_signal_is_held(void);
bool host_signal_take_held(signal_bits wanted, siginfo_t *info);
void host_signal_release_held(void);

/* Sends a signal again, with its sender's details: to this thread, or to the process. */
void host_signal_resend(siginfo_t *info, bool to_this_thread);

/* A signalfd shows a signal's real number, so from now on the host's must wait under that. */
void host_signal_expect_signalfd(void);

/* While a thread has the host's own mask in force, what was pending as the stand-in must wait under
 * its real number. */
void host_signal_set_mask_is_hosts(bool is_hosts);

#endif
