#include "signals/actions.h"

#include "base/next.h"
#include "base/process.h"
#include "signals/host_signal.h"
#include "signals/masks.h"
#include "signals/own_expiries.h"

#include <stdatomic.h>

DECLARE_NEXT(sigaction);
DECLARE_NEXT(__sigaction);

static signal_handler *our_handler;
static atomic_bool is_changing, guards_sigprof;

/* What the host last set for the sampling signal and the stand-in. */
static struct sigaction host_actions[2];

/* For the other signals: whose sa_mask was translated, and whose had the stand-in in it. */
static _Atomic signal_bits translated, masking_stand_in;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return (NEXT(__sigaction) ? NEXT(__sigaction) : NEXT(sigaction))(number, action, old);
}

static void begin_change(void)
{
    while (atomic_exchange(&is_changing, true))
        sys_pause_briefly();
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static struct sigaction host_action_of(int number)
{
    bool is_stand_in = number != sampling_signal();
    struct sigaction action = host_actions[is_stand_in];

    action.sa_sigaction = host_signal_handler(is_stand_in); /* SA_RESETHAND may have cleared it */
    return action;
}

static void set_host_action(bool is_stand_in, const struct sigaction *action)
{
    host_actions[is_stand_in] = *action;
    host_signal_set_action(is_stand_in, action->sa_sigaction, action->sa_flags);
}

static void discard_pending(int number)
{
    sys_sigaction(number, &(struct sys_sigaction){.handler = (uintptr_t)SIG_IGN}, NULL);
}

/* The stand-in runs the host's handler, so it takes that handler's flags and mask. */
static void install_stand_in(void)
{
    struct sigaction action = host_action_of(sampling_signal());
    struct sys_sigaction ours;

    /* Our own signals interrupt no call, so this flag is the host's to choose. */
    sys_sigaction(sampling_signal(), NULL, &ours);
    ours.flags &= ~(unsigned long)SA_RESTART;
    ours.flags |= has_handler(&action) ? action.sa_flags & SA_RESTART : SA_RESTART;
    sys_sigaction(sampling_signal(), &ours, NULL);

    if (!has_handler(&action))
        action = host_action_of(stand_in_signal());
    if (!has_handler(&action))
        action.sa_flags = SA_RESTART | SA_ONSTACK;
    action.sa_flags = (action.sa_flags & (SA_RESTART | SA_ONSTACK | SA_NODEFER)) | SA_SIGINFO;
    action.sa_sigaction = host_signal_handle_stand_in;
    put_bits(&action.sa_mask, mask_to_real(bits_of(&action.sa_mask)));
    real_sigaction(stand_in_signal(), &action, NULL);
}

static void displace(int number, bool is_stand_in)
{
    struct sigaction previous = {0};

    real_sigaction(number, NULL, &previous);
    set_host_action(is_stand_in, &previous);
}

static int install_with_all_blocked(int number, signal_handler *handler)
{
    struct sigaction ours = {.sa_sigaction = handler,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};

    /* Not sigfillset, which leaves out the signal that cancels a thread. */
    put_bits(&ours.sa_mask, ~(signal_bits)0);
    return real_sigaction(number, &ours, NULL);
}

void signals_install(int number, signal_handler *handler, bool is_wrapped)
{
    int stand_in = number == SIGSTKFLT ? SIGPROF : SIGSTKFLT;

    our_handler = handler;
    displace(number, false);
    if (is_wrapped)
        displace(stand_in, true);
    signals_assign(number, is_wrapped ? stand_in : 0);
    install_with_all_blocked(number, handler);
    if (is_wrapped)
        install_stand_in();
}

static void set_bit(_Atomic signal_bits *bits, int number, bool value)
{
    if (value)
        *bits |= signal_bit(number);
    else
        *bits &= ~signal_bit(number);
}

/* Rewrites the masks of the other signals' handlers, as the host sees them or as they must be. */
static void translate_handler_masks(bool to_real)
{
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        struct sys_sigaction action = {0};
        signal_bits mask;

        if (!(translated & signal_bit(number)))
            continue;
        sys_sigaction(number, NULL, &action);
        __builtin_memcpy(&mask, action.mask, sizeof mask);

        signal_bits wanted = to_real ? mask_to_real(mask)
                                     : mask_to_host(mask, masking_stand_in & signal_bit(number));
        __builtin_memcpy(action.mask, &wanted, sizeof wanted);
        if (wanted != mask)
            sys_sigaction(number, &action, NULL);
    }
}

void signals_move_to(int number, void (*restart_clocks)(void))
{
    int old_number = sampling_signal();
    siginfo_t pending;

    begin_change();

    struct sigaction given_back = host_action_of(old_number);
    bool was_pending = host_signal_take_pending(&pending);
    translate_handler_masks(false);
    displace(number, false);
    install_with_all_blocked(number, our_handler);
    signals_assign(number, stand_in_signal());
    install_stand_in();
    restart_clocks();

    discard_pending(old_number); /* the last of our own */
    real_sigaction(old_number, &given_back, NULL);
    set_bit(&translated, number, false);
    set_bit(&translated, old_number, true);
    set_bit(&masking_stand_in, old_number,
            bits_of(&given_back.sa_mask) & signal_bit(stand_in_signal()));
    translate_handler_masks(true);
    if (was_pending)
        host_signal_resend(&pending, true);
    is_changing = false;
}

void signals_guard_sigprof(void)
{
    guards_sigprof = true;
}

static bool intercepts_sigprof(void)
{
    return sampling_signal() == SIGPROF || guards_sigprof;
}

void signals_share_ticks(void)
{
    struct sys_sigaction ours;

    if (!intercepts_sigprof() || !stand_in_signal() || handler_can_nest() || !process_is_owner())
        return;

    signal_bits mask = signals_block();
    begin_change();
    if (intercepts_sigprof()) {
        signals_allow_nesting();
        own_expiries_expect(guards_sigprof ? host_signal_guard : our_handler);
        sys_sigaction(sampling_signal(), NULL, &ours);
        ours.flags |= SA_NODEFER; /* which leaves any other sampling signal in the mask */
        ours.mask[0] &= ~(uint32_t)signal_bit(SIGPROF);
        sys_sigaction(sampling_signal(), &ours, NULL);
    }
    is_changing = false;
    signals_restore(mask);
}

bool signals_install_if_default(int number, signal_handler *handler)
{
    struct sigaction previous;

    return real_sigaction(number, NULL, &previous) == 0 && previous.sa_handler == SIG_DFL &&
           install_with_all_blocked(number, handler) == 0;
}

bool signal_is_displaced(int number)
{
    return stand_in_signal() && (number == sampling_signal() || number == stand_in_signal());
}

void signals_reset_after_fork(void)
{
    siginfo_t held;

    is_changing = false;
    host_signal_take_held(~(signal_bits)0, &held);
}

/* A child of vfork has no clocks, and must not change what its parent sees. */
static int change_in_vfork_child(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction previous;
    int result = real_sigaction(number, action, &previous);

    if (old && result == 0)
        *old = previous.sa_sigaction == our_handler ||
                       previous.sa_sigaction == host_signal_handle_stand_in
                   ? host_action_of(number)
                   : previous;
    return result;
}

/* Returns false if the signal has been given back meanwhile. */
static bool change_displaced(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0};
    signal_bits mask = signals_block();

    begin_change();

    bool is_displaced = signal_is_displaced(number);
    struct sigaction previous = host_action_of(number);
    if (action && is_displaced) {
        set_host_action(number != sampling_signal(), &wanted);
        if (number == sampling_signal() && wanted.sa_handler == SIG_IGN)
            discard_pending(stand_in_signal());
        install_stand_in();
    }
    is_changing = false;
    signals_restore(mask);
    if (old && is_displaced)
        *old = previous;
    return is_displaced;
}

/* A handler that blocks the sampling signal is sampled all the same. */
static int change_other(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction real = action ? *action : (struct sigaction){0};
    bool masks_stand_in = bits_of(&real.sa_mask) & signal_bit(stand_in_signal());

    put_bits(&real.sa_mask, mask_to_real(bits_of(&real.sa_mask)));
    if (NEXT(sigaction)(number, action ? &real : NULL, old) != 0)
        return -1;
    if (old && (translated & signal_bit(number)))
        put_bits(&old->sa_mask,
                 mask_to_host(bits_of(&old->sa_mask), masking_stand_in & signal_bit(number)));
    if (action && process_is_owner()) {
        set_bit(&translated, number, true);
        set_bit(&masking_stand_in, number, masks_stand_in);
    }
    return 0;
}

static int change_guarded(const struct sigaction *action, struct sigaction *old)
{
    const int emulated = (int)(SA_SIGINFO | SA_RESETHAND);
    struct sigaction real = action ? *action : (struct sigaction){0};
    signal_bits mask = signals_block();
    int old_flags;

    begin_change();

    signal_handler *old_handler = host_signal_guarded(&old_flags);
    if (action && real.sa_handler != SIG_IGN && process_is_owner()) {
        host_signal_set_guarded(real.sa_sigaction, real.sa_flags);
        real.sa_sigaction = host_signal_guard;
        real.sa_flags = (real.sa_flags & ~emulated) | SA_SIGINFO;
    }

    int result = change_other(SIGPROF, action ? &real : NULL, old);
    is_changing = false;
    signals_restore(mask);
    if (result == 0 && old && old->sa_sigaction == host_signal_guard) {
        old->sa_sigaction = old_handler;
        old->sa_flags = (old->sa_flags & ~emulated) | (old_flags & emulated);
    }
    return result;
}

int host_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!stand_in_signal())
        return NEXT(sigaction)(number, action, old);
    if (signal_is_displaced(number) && !process_is_owner())
        return change_in_vfork_child(number, action, old);
    if (signal_is_displaced(number) && change_displaced(number, action, old))
        return 0;
    return number == SIGPROF && guards_sigprof ? change_guarded(action, old)
                                               : change_other(number, action, old);
}

bool host_handler_is(int number, sighandler_t handler)
{
    struct sigaction action;

    return (signal_is_displaced(number) ? host_sigaction(number, NULL, &action)
                                        : real_sigaction(number, NULL, &action)) == 0 &&
           action.sa_handler == handler;
}

void signals_note_plain_action(int number)
{
    if ((translated & signal_bit(number)) && process_is_owner())
        set_bit(&translated, number, false);
}
