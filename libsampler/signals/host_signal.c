#include "signals/host_signal.h"

#include "base/process.h"
#include "signals/masks.h"
#include "signals/own_expiries.h"

#include <stdatomic.h>

/* In si_errno, which the kernel carries along and never sets. */
enum { FORWARDED = 0x53414d50 };

struct host_action {
    signal_handler *_Atomic handler;
    atomic_int flags;
};

static struct host_action for_sampling, for_stand_in, for_guarded;
static atomic_bool kills_by_stand_in, has_signalfd;
static __thread bool mask_is_hosts SIGNAL_SAFE_TLS;
static __thread volatile bool is_deferring SIGNAL_SAFE_TLS;
static __thread siginfo_t deferred SIGNAL_SAFE_TLS;

/* A real stand-in signal that came while the host believed it blocked. */
enum holding { NONE_HELD, HELD_IS_CHANGING, ONE_HELD };
static _Atomic enum holding holding;
static siginfo_t held;

void host_signal_set_action(bool is_stand_in, signal_handler *handler, int flags)
{
    struct host_action *action = is_stand_in ? &for_stand_in : &for_sampling;

    action->flags = flags;
    action->handler = handler;
}

signal_handler *host_signal_handler(bool is_stand_in)
{
    return is_stand_in ? for_stand_in.handler : for_sampling.handler;
}

bool host_has_displaced_handler(void)
{
    return (uintptr_t)for_sampling.handler > (uintptr_t)SIG_IGN ||
           (uintptr_t)for_stand_in.handler > (uintptr_t)SIG_IGN;
}

signal_bits host_signals_due(const ucontext_t *context)
{
    return sys_sigpending() & ~bits_of(&context->uc_sigmask) & ~signal_bit(sampling_signal());
}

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
    signal_handler *handler = action->handler;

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

/* The kernel lets a thread keep the sender's details only when it names itself, which for the
 * second call still means its whole process. */
void host_signal_resend(siginfo_t *info, bool to_this_thread)
{
    if (to_this_thread || info->si_code == SI_TKILL)
        SYS(SYS_rt_tgsigqueueinfo, sys_getpid(), sys_gettid(), info->si_signo, info);
    else
        SYS(SYS_rt_sigqueueinfo, sys_gettid(), info->si_signo, info);
}

bool host_signal_forward(siginfo_t *info, ucontext_t *context)
{
    int stand_in = stand_in_signal();
    signal_bits mask = bits_of(&context->uc_sigmask);

    if (!stand_in) {
        deliver(&for_sampling, info, context);
        return true;
    }

    bool is_blocked = interrupted_our_handler(context) ? mask_wishes_of_thread().blocks_sampling
                                                       : mask & signal_bit(stand_in);
    /* A signalfd must find the host's signal pending, and none of ours: this thread really blocks
     * it from now on. */
    if (is_blocked && has_signalfd && !handler_can_nest()) {
        put_bits(&context->uc_sigmask, mask | signal_bit(info->si_signo));
        return false;
    }
    info->si_signo = stand_in;
    info->si_errno = FORWARDED;
    host_signal_resend(info, !is_blocked);
    return true;
}

void host_signal_set_guarded(signal_handler *handler, int flags)
{
    for_guarded.flags = flags;
    for_guarded.handler = handler;
}

signal_handler *host_signal_guarded(int *flags)
{
    *flags = for_guarded.flags;
    return for_guarded.handler;
}

/* Two signals of one tick are delivered together, before our handler has run an instruction. */
static bool is_at_start_of_handler(const ucontext_t *context)
{
    struct sys_sigaction ours = {0};

    sys_sigaction(sampling_signal(), NULL, &ours);
    return arch_context_pc(context) == ours.handler;
}

/* This is put off as long as can be: meanwhile the kernel gives a SIGPROF to some other thread. */
static void resend_after_handler(siginfo_t *info)
{
    sys_sigmask(SIG_BLOCK, signal_bit(SIGPROF));
    host_signal_resend(info, true);
}

void host_signal_guard(int number, siginfo_t *info, void *context)
{
    sigset_t *mask = &((ucontext_t *)context)->uc_sigmask;

    if (own_expiries_absorb(info, context))
        return;
    if (!interrupted_our_handler(context)) {
        deliver(&for_guarded, info, context);
    } else if (is_deferring || is_at_start_of_handler(context)) {
        deferred = *info;
    } else {
        put_bits(mask, bits_of(mask) | signal_bit(number));
        resend_after_handler(info);
    }
}

void host_signal_begin_deferring(void)
{
    is_deferring = true;
}

void host_signal_end_deferring(void)
{
    is_deferring = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (deferred.si_signo)
        resend_after_handler(&deferred);
    deferred.si_signo = 0;
}

static bool is_forwarded(const siginfo_t *info)
{
    /* With the limit on pending signals reached, the kernel drops the details, mark included. */
    if (info->si_errno == FORWARDED || (info->si_code == SI_USER && info->si_pid == 0))
        return true;
    return kills_by_stand_in && info->si_code == SI_TKILL && info->si_pid == sys_getpid();
}

int host_signal_restore(siginfo_t *info)
{
    if (info->si_signo == stand_in_signal() && is_forwarded(info)) {
        info->si_signo = sampling_signal();
        info->si_errno = 0;
    }
    return info->si_signo;
}

int host_signal_restore_waited(siginfo_t *info)
{
    if (info->si_signo == stand_in_signal() && kills_by_stand_in && info->si_code == SI_USER &&
        info->si_pid == sys_getpid())
        info->si_errno = FORWARDED;
    return host_signal_restore(info);
}

static bool begin_changing_held(enum holding from)
{
    return holding == from && atomic_compare_exchange_strong(&holding, &from, HELD_IS_CHANGING);
}

bool host_signal_is_held(void)
{
    return holding == ONE_HELD;
}

bool host_signal_take_held(signal_bits wanted, siginfo_t *info)
{
    if (!host_signal_is_held() || !(wanted & signal_bit(stand_in_signal())) ||
        !begin_changing_held(ONE_HELD))
        return false;
    *info = held;
    holding = NONE_HELD;
    return true;
}

void host_signal_release_held(void)
{
    siginfo_t info;

    if (host_signal_is_held() && !mask_wishes_of_thread().blocks_stand_in && process_is_owner() &&
        host_signal_take_held(~(signal_bits)0, &info))
        host_signal_resend(&info, true);
}

static void hold_or_deliver(siginfo_t *info, void *context)
{
    if (!mask_wishes_of_thread().blocks_stand_in || mask_wishes_of_thread().blocks_sampling) {
        deliver(&for_stand_in, info, context);
    } else if (begin_changing_held(NONE_HELD)) {
        held = *info;
        holding = ONE_HELD;
    }
}

void host_signal_handle_stand_in(int number, siginfo_t *info, void *context)
{
    signal_bits mask = bits_of(&((ucontext_t *)context)->uc_sigmask);

    if (host_signal_restore(info) == number)
        hold_or_deliver(info, context);
    else if (mask_is_hosts && (mask & signal_bit(info->si_signo)))
        host_signal_resend(info, true);
    else
        deliver(&for_sampling, info, context);
}

int host_signal_to_send(int number)
{
    if (number != sampling_signal() || !stand_in_signal() || has_signalfd)
        return number;
    kills_by_stand_in = true;
    return stand_in_signal();
}

bool host_signal_take_pending(siginfo_t *info)
{
    return sys_take_signal(signal_bit(stand_in_signal()), info) && host_signal_restore(info);
}

void host_signal_expect_signalfd(void)
{
    siginfo_t info;

    has_signalfd = true;
    if (host_signal_take_pending(&info))
        host_signal_resend(&info, true);
}

void host_signal_set_mask_is_hosts(bool is_hosts)
{
    mask_is_hosts = is_hosts;
}
