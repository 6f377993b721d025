/* signals/ owns the sampling signal, while the host sees the settings that it made itself. All of
 * it is signal-safe; actions.c and handover.c call libc's sigaction, and no handler of ours needs
 * them.
 *
 * Our signal must stay unblocked and keep our handler. So what the host asks for it is done to a
 * stand-in signal that no program uses, and a signal that is not ours is sent again as the
 * stand-in. The kernel then does the rest: it holds it while it is blocked, picks a thread, ends a
 * sigwait, and restores the mask after a handler or a siglongjmp. */
#ifndef SAMPLER_SIGNALS_SIGNALS_H
#define SAMPLER_SIGNALS_SIGNALS_H

#include "base/sys.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Its default action is to do nothing, so it can be reset at any time. */
enum { HARMLESS_SIGNAL = SIGURG };

/* 0 until the handler is installed. */
int sampling_signal(void);

/* 0 also where the host's calls do not come to our wrappers. */
int stand_in_signal(void);

/* Whether SIGPROF can interrupt the sampling handler; see signals_share_ticks. */
bool handler_can_nest(void);

/* For actions.c, which alone changes these. */
void signals_assign(int sampling, int stand_in);
void signals_allow_nesting(void);

/* Whether the sampling signal has lost its handler, behind the wrappers' back. */
bool handler_is_gone(void);

enum { FIRST_LIBC_SIGNAL = 32, LAST_SIGNAL = 64 };

/* All but those that the C library sends between threads, which must never wait. */
static inline signal_bits host_signals(void)
{
#ifdef __GLIBC__
    const int libc_signals = 2;
#else
    const int libc_signals = 3;
#endif
    return ~(signal_bit(FIRST_LIBC_SIGNAL + libc_signals) - signal_bit(FIRST_LIBC_SIGNAL));
}

/* These bracket work that no handler on this thread may interrupt. */
static inline signal_bits signals_block(void)
{
    return sys_sigmask(SIG_BLOCK, host_signals());
}

static inline void signals_restore(signal_bits mask)
{
    sys_sigmask(SIG_SETMASK, mask);
}

/* Whether the signal interrupted our own handler, which alone blocks the C library's signals and
 * not SIGPROF. */
static inline bool interrupted_our_handler(const ucontext_t *context)
{
    return (bits_of(&context->uc_sigmask) & signal_bit(FIRST_LIBC_SIGNAL)) && handler_can_nest();
}

#endif
