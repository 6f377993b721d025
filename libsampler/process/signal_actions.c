/* Our handlers, and the host's view of the actions that they displace. */
#include "process/next.h"
#include "process/signals.h"
#include "sigsafe/handler.h"

#include <string.h>

DECLARE_NEXT(sigaction);

static int owner_pid;
static atomic_bool is_changing;

/* What the host last set for the sampling signal and the stand-in. */
static struct sigaction host_actions[2];

/* For the other signals: whose sa_mask was translated, and whose had the stand-in in it. */
static _Atomic signal_bits translated, masking_stand_in;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return __sigaction ? __sigaction(number, action, old) : NEXT(sigaction)(number, action, old);
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static struct host_action *published(int number)
{
    return number == signal_roles.sampling ? &signal_roles.for_sampling
                                           : &signal_roles.for_stand_in;
}

static struct sigaction host_action_of(int number)
{
    struct sigaction action = host_actions[number != signal_roles.sampling];

    action.sa_sigaction = published(number)->handler; /* SA_RESETHAND may have cleared it */
    return action;
}

/* The stand-in runs the host's handler, so it takes that handler's flags and mask. */
static void install_stand_in(void)
{
    struct sigaction action = host_action_of(signal_roles.sampling);
    struct sys_sigaction ours;

    /* Our own signals interrupt no call, so this flag is the host's to choose. */
    sys_sigaction(signal_roles.sampling, NULL, &ours);
    ours.flags &= ~(unsigned long)SA_RESTART;
    ours.flags |= has_handler(&action) ? action.sa_flags & SA_RESTART : SA_RESTART;
    sys_sigaction(signal_roles.sampling, &ours, NULL);

    if (!has_handler(&action))
        action = host_action_of(signal_roles.stand_in);
    if (!has_handler(&action))
        action.sa_flags = SA_RESTART | SA_ONSTACK;
    action.sa_flags = (action.sa_flags & (SA_RESTART | SA_ONSTACK | SA_NODEFER)) | SA_SIGINFO;
    action.sa_sigaction = host_signal_handle_stand_in;
    mask_to_real(&action.sa_mask);
    real_sigaction(signal_roles.stand_in, &action, NULL);
}

static void set_host_action(int number, const struct sigaction *action)
{
    host_actions[number != signal_roles.sampling] = *action;
    published(number)->flags = action->sa_flags;
    published(number)->handler = action->sa_sigaction;
}

static void displace(int number)
{
    struct sigaction previous = {0};

    real_sigaction(number, NULL, &previous);
    set_host_action(number, &previous);
}

void signals_install(int number)
{
    struct sigaction ours = {.sa_sigaction = handle_sampling_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    bool is_wrapped = signals_are_wrapped();

    /* Unwrapped, a host can reset our signal to its default, which must then do no harm. */
    if (!number)
        number = is_wrapped ? SIGPROF : SIGURG;
    signal_roles.sampling = number;
    displace(number);
    if (is_wrapped) {
        int stand_in = number == SIGSTKFLT ? SIGPROF : SIGSTKFLT;

        displace(stand_in);
        signal_roles.stand_in = stand_in;
    }

    /* Not sigfillset, which leaves out the signal that cancels a thread. */
    memset(&ours.sa_mask, 0xff, sizeof(signal_bits));
    real_sigaction(number, &ours, NULL);
    if (is_wrapped)
        install_stand_in();
    owner_pid = sys_getpid();
}

void signals_share_ticks(void)
{
    struct sys_sigaction ours;

    if (signal_roles.sampling != SIGPROF || !signal_roles.stand_in ||
        signal_roles.handler_can_nest || !signals_are_ours())
        return;
    signal_roles.handler_can_nest = true;
    sys_sigaction(SIGPROF, NULL, &ours);
    ours.flags |= SA_NODEFER;
    ours.mask[0] &= ~(uint32_t)signal_bit(SIGPROF);
    sys_sigaction(SIGPROF, &ours, NULL);
}

bool signals_install_if_default(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
    struct sigaction previous;

    sigfillset(&action.sa_mask);
    return real_sigaction(number, NULL, &previous) == 0 && previous.sa_handler == SIG_DFL &&
           real_sigaction(number, &action, NULL) == 0;
}

bool signals_are_ours(void)
{
    return owner_pid == sys_getpid();
}

void signals_reset_after_fork(void)
{
    owner_pid = sys_getpid();
    is_changing = false;
}

static int change_displaced(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0}, previous;

    /* A child of vfork has no clocks, and must not change what its parent sees. */
    if (!signals_are_ours()) {
        int result = real_sigaction(number, action, &previous);

        if (old && result == 0)
            *old = previous.sa_sigaction == handle_sampling_signal ||
                           previous.sa_sigaction == host_signal_handle_stand_in
                       ? host_action_of(number)
                       : previous;
        return result;
    }

    signal_bits mask = signals_block();
    while (atomic_exchange(&is_changing, true))
        sys_pause_briefly();
    previous = host_action_of(number);
    if (action) {
        set_host_action(number, &wanted);
        install_stand_in();
    }
    is_changing = false;
    signals_restore(mask);
    if (old)
        *old = previous;
    return 0;
}

static void set_bit(_Atomic signal_bits *bits, int number, bool value)
{
    if (value)
        *bits |= signal_bit(number);
    else
        *bits &= ~signal_bit(number);
}

/* A handler that blocks the sampling signal is sampled all the same. */
static int change_other(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction real = action ? *action : (struct sigaction){0};
    bool masks_stand_in = bits_of(&real.sa_mask) & signal_bit(signal_roles.stand_in);

    mask_to_real(&real.sa_mask);
    if (NEXT(sigaction)(number, action ? &real : NULL, old) != 0)
        return -1;
    if (old && (translated & signal_bit(number)))
        mask_to_host(&old->sa_mask, masking_stand_in & signal_bit(number));
    if (action && signals_are_ours()) {
        set_bit(&translated, number, true);
        set_bit(&masking_stand_in, number, masks_stand_in);
    }
    return 0;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!signal_roles.stand_in)
        return NEXT(sigaction)(number, action, old);
    if (number == signal_roles.sampling || number == signal_roles.stand_in)
        return change_displaced(number, action, old);
    return change_other(number, action, old);
}
