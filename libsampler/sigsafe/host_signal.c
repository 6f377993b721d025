#include "sigsafe/host_signal.h"

#include "sigsafe/perf_event.h"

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

/* A signalfd must find the host's signal pending, and none of ours: this thread really blocks it
 * from now on, and gives up its clocks. Its time shows as not sampled. */
static void leave_pending(ucontext_t *context)
{
    struct sampled_thread *thread = current_thread;
    signal_bits mask = bits_of(&context->uc_sigmask) | signal_bit(signal_roles.sampling);

    __builtin_memcpy(&context->uc_sigmask, &mask, sizeof mask);
    if (!thread || !thread_try_claim(thread))
        return;
    if (thread->sampling.recording) {
        perf_event_stop(thread);
        thread_delete_timer(thread);
    }
    thread_release(thread);
}

void host_signal_forward(siginfo_t *info, ucontext_t *context)
{
    int number = signal_roles.stand_in;

    if (!number) {
        deliver(&signal_roles.for_sampling, info, context);
        return;
    }

    bool is_nested = interrupted_our_handler(context);
    bool is_blocked = is_nested ? current_thread && current_thread->is.blocks_sampling_signal
                                : bits_of(&context->uc_sigmask) & signal_bit(number);
    if (is_blocked && signal_roles.has_signalfd && !signal_roles.handler_can_nest) {
        leave_pending(context);
        number = signal_roles.sampling;
    } else {
        info->si_signo = number;
        info->si_errno = FORWARDED;
    }

    /* The kernel lets a thread keep the sender's details only when it names itself, which for the
     * second call still means its whole process. */
    if (info->si_code == SI_TKILL || !is_blocked)
        SYS(SYS_rt_tgsigqueueinfo, sys_getpid(), sys_gettid(), number, info);
    else
        SYS(SYS_rt_sigqueueinfo, sys_gettid(), number, info);
}

static bool is_forwarded(const siginfo_t *info)
{
    /* With the limit on pending signals reached, the kernel drops the details, mark included. */
    if (info->si_errno == FORWARDED || (info->si_code == SI_USER && info->si_pid == 0))
        return true;
    return signal_roles.kills_by_stand_in && info->si_code == SI_TKILL &&
           info->si_pid == sys_getpid();
}

int host_signal_restore(siginfo_t *info)
{
    if (info->si_signo == signal_roles.stand_in && is_forwarded(info)) {
        info->si_signo = signal_roles.sampling;
        info->si_errno = 0;
    }
    return info->si_signo;
}

void host_signal_handle_stand_in(int number, siginfo_t *info, void *context)
{
    deliver(host_signal_restore(info) == number ? &signal_roles.for_stand_in
                                                : &signal_roles.for_sampling,
            info, context);
}
