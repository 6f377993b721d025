#include "control/signal_choice.h"

#include "base/environment.h"
#include "base/process.h"
#include "control/lock.h"
#include "control/settings.h"
#include "signals/actions.h"
#include "sources/ticks/handler.h"
#include "sources/ticks/timer.h"

/* In a program that was built with -pg. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) extern void __gmon_start__(void);

static atomic_bool is_settled;

/* gprof and the loader's own profiler take SIGPROF by calls inside the C library. */
static bool libc_profiles(void)
{
    return __gmon_start__ || environment_get("LD_PROFILE");
}

void signal_choice_install(bool is_wrapped, bool is_late)
{
    int number = settings_timer_signal();

    if (!number && is_wrapped && settings_want_itimer())
        number = SIGPROF;
    if (!number && (!is_wrapped || is_late || libc_profiles()))
        number = HARMLESS_SIGNAL;
    is_settled = number != 0;
    if (!number)
        number = host_ignores(SIGPROF) ? HARMLESS_SIGNAL : SIGPROF;
    signals_install(number, sampling_handler(), is_wrapped);
}

static void restart_clocks(void)
{
    struct thread_cursor cursor = {0};

    for (struct thread *thread; (thread = threads_next(&cursor));) {
        thread_set_sampled(thread, false);
        thread->predates_signal = thread != current_thread;
        thread_set_sampled(thread, true);
    }
}

static void move_to(int number, bool is_for_good)
{
    struct control control;

    if (is_settled || !process_is_owner() || is_on_handler_stack())
        return;
    control_enter(&control);
    if (!is_settled && sampling_signal() != number) {
        /* The mask must be read by the signal that it was made for. */
        control.mask = thread_mask_adopt(control.mask);
        signals_move_to(number, restart_clocks);
        control.mask = thread_mask_adopt(control.mask);
    }
    is_settled = is_settled || is_for_good;
    control_leave(&control);
}

bool host_has_one_thread(void)
{
    struct thread_cursor cursor = {0};
    bool has_any = threads_next(&cursor);

    return !has_any || !threads_next(&cursor);
}

void sigprof_will_be_ignored(void)
{
    if (host_has_one_thread())
        move_to(HARMLESS_SIGNAL, false);
}

static bool can_move_unnoticed(void)
{
    return !is_settled && !handler_can_nest() && host_has_one_thread() &&
           host_handler_is(HARMLESS_SIGNAL, SIG_DFL) &&
           !(sys_sigmask(SIG_BLOCK, 0) & signal_bit(HARMLESS_SIGNAL));
}

void sigprof_will_be_blocked(void)
{
    if (sampling_signal() == SIGPROF && can_move_unnoticed())
        move_to(HARMLESS_SIGNAL, false);
}

void sigprof_will_be_handled(void)
{
    if (!can_move_unnoticed() || timer_delivery() != DELIVERED_AT_TICK)
        return;
    move_to(HARMLESS_SIGNAL, true);
    if (is_settled)
        signals_guard_sigprof();
}

void sigprof_will_be_inherited(void)
{
    if (sampling_signal() == SIGPROF && host_ignores(SIGPROF))
        move_to(HARMLESS_SIGNAL, false);
}

void sigprof_will_be_taken(void)
{
    move_to(HARMLESS_SIGNAL, true);
}

/* Only as the sampling signal, or behind the guard, can it be kept from going to a sleeping thread.
 */
void sigprof_will_be_timed(void)
{
    if (sampling_signal() != SIGPROF && !host_ignores(SIGPROF))
        move_to(SIGPROF, false);
    signals_share_ticks();
}
