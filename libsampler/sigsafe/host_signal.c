#include "sigsafe/host_signal.h"

/* In si_errno, which the kernel carries along and never sets. */
enum { FORWARDED = 0x53414d50 };

struct signal_roles signal_roles;

static bool is_harmless_by_default(int number)
{
    return number == SIGURG || number == SIGWINCH || number == SIGCHLD || number == SIGCONT;
}

static void act_by_default(int number)
{
    const struct sys_sigaction by_default = {0};

    if (is_harmless_by_default(number))
        return;
    sys_sigaction(number, &by_default, NULL);
    sys_sigmask(SIG_UNBLOCK, signal_bit(number));
    SYS(SYS_tgkill, sys_getpid(), sys_gettid(), number);
}

static void deliver(struct host_action *action, siginfo_t *info, void *context)
{
    void (*handler)(int, siginfo_t *, void *) = action->handler;

    if ((uintptr_t)handler == (uintptr_t)SIG_IGN)
        return;
    if (!handler) {
        act_by_default(info->si_signo);
        return;
    }
    if (action->flags & (int)SA_RESETHAND)
        action->handler = NULL;
    handler(info->si_signo, info, context); /* a one-argument handler ignores the others */
}

void host_signal_forward(siginfo_t *info, ucontext_t *context)
{
    int stand_in = signal_roles.stand_in;

    if (!stand_in) {
        deliver(&signal_roles.for_sampling, info, context);
        return;
    }
    info->si_signo = stand_in;
    info->si_errno = FORWARDED;

    /* The kernel lets a thread keep the sender's details only when it names itself, which for the
     * second call still means its whole process. */
    if (info->si_code == SI_TKILL || !(bits_of(&context->uc_sigmask) & signal_bit(stand_in)))
        SYS(SYS_rt_tgsigqueueinfo, sys_getpid(), sys_gettid(), stand_in, info);
    else
        SYS(SYS_rt_sigqueueinfo, sys_gettid(), stand_in, info);
}

int host_signal_restore(siginfo_t *info)
{
    /* With the limit on pending signals reached, the kernel drops the details, mark included. */
    if (info->si_signo == signal_roles.stand_in &&
        (info->si_errno == FORWARDED || (info->si_code == SI_USER && info->si_pid == 0))) {
        info->si_signo = signal_roles.sampling;
        info->si_errno = 0;
    }
    return info->si_signo;
}

void host_signal_handle_stand_in(int number, siginfo_t *info, void *context)
{
    bool is_forwarded = host_signal_restore(info) != number;

    deliver(is_forwarded ? &signal_roles.for_sampling : &signal_roles.for_stand_in, info, context);
}
