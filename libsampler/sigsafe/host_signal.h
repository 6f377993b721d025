/* Gives the host the sampling signals that are its own.
 *
 * Our signal must stay unblocked and keep our handler. So what the host asks for it is done to a
 * stand-in signal that no program uses, and a signal that is not ours is sent again as the
 * stand-in. The kernel then does the rest: it holds it while it is blocked, picks a thread, ends a
 * sigwait, and restores the mask after a handler or a siglongjmp. */
#ifndef SAMPLER_SIGSAFE_HOST_SIGNAL_H
#define SAMPLER_SIGSAFE_HOST_SIGNAL_H

#include "sigsafe/sys.h"

#include <signal.h>
#include <stdatomic.h>

struct host_action {
    void (*_Atomic handler)(int, siginfo_t *, void *);
    atomic_int flags;
};

struct signal_roles {
    int sampling;
    int stand_in; /* 0 where the library cannot wrap the host's calls */
    atomic_bool itimer_is_ours;
    atomic_bool perf_is_ours;
    atomic_bool handler_can_nest; /* the host has an ITIMER_PROF */
    atomic_bool kills_by_stand_in;
    atomic_bool has_signalfd;
    struct host_action for_sampling;
    struct host_action for_stand_in;
};

extern struct signal_roles signal_roles;

static inline signal_bits bits_of(const sigset_t *set)
{
    signal_bits bits;

    __builtin_memcpy(&bits, set, sizeof bits);
    return bits;
}

/* Whether the signal interrupted our own handler, which alone blocks the C library's signals and
 * not ours. */
static inline bool interrupted_our_handler(const ucontext_t *context)
{
    enum { FIRST_REALTIME = 32 };

    return (bits_of(&context->uc_sigmask) & signal_bit(FIRST_REALTIME)) &&
           signal_roles.handler_can_nest;
}

void host_signal_forward(siginfo_t *info, ucontext_t *context);

void host_signal_handle_stand_in(int number, siginfo_t *info, void *context);

/* Turns a forwarded signal's description back into the original. Returns the host's number. */
int host_signal_restore(siginfo_t *info);

/* The kernel's struct sigaction. */
struct sys_sigaction {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    uint32_t mask[2];
};

static inline void sys_sigaction(int number, const struct sys_sigaction *action,
                                 struct sys_sigaction *old)
{
    SYS(SYS_rt_sigaction, number, action, old, sizeof(signal_bits));
}

static inline signal_bits sys_sigmask(int how, signal_bits bits)
{
    signal_bits old = 0;

    SYS(SYS_rt_sigprocmask, how, &bits, &old, sizeof bits);
    return old;
}

#endif
