#include "signals/own_expiries.h"

#include "signals/host_signal.h"

#include <stdatomic.h>
#include <sys/time.h>

enum { LEAST_TICK_NS = 500000, LONGEST_DROPPED_US = 100000 };

static signal_handler *_Atomic absorbing_handler;
static atomic_uintptr_t stack_start, stack_end;
static _Atomic int64_t ticks_at_waking_ns;

static int64_t own_ticks_ns(void)
{
    return sys_clock_ns(thread_clock(0, CPU_CLOCK_TICKS));
}

/* The host may be waiting for the signal of any other timer, as for a limit on its CPU time. */
static bool timer_repeats_soon(void)
{
    struct {
        long seconds, microseconds;
    } interval_and_value[2] = {{0}};

    SYS(SYS_getitimer, ITIMER_PROF, interval_and_value);
    return interval_and_value[0].seconds == 0 && interval_and_value[0].microseconds > 0 &&
           interval_and_value[0].microseconds <= LONGEST_DROPPED_US;
}

void own_expiries_expect(signal_handler *handler)
{
    absorbing_handler = handler;
}

bool own_expiries_absorb(siginfo_t *info, ucontext_t *context)
{
    uintptr_t sp = arch_context_register(context, ARCH_SP);

    if (sp < stack_start || sp >= stack_end)
        return false;
    if (info->si_code == SI_KERNEL && own_ticks_ns() - ticks_at_waking_ns >= LEAST_TICK_NS &&
        timer_repeats_soon())
        return true;
    /* It was meant for the host, which the kernel must now choose from. */
    put_bits(&context->uc_sigmask, ~(signal_bits)0);
    sys_sigmask(SIG_BLOCK, signal_bit(SIGPROF));
    host_signal_resend(info, false);
    return true;
}

void own_expiries_listen(const void *stack, size_t stack_size)
{
    struct sys_sigaction action = {0};

    if (!absorbing_handler)
        return;
    stack_start = (uintptr_t)stack;
    stack_end = (uintptr_t)stack + stack_size;
    ticks_at_waking_ns = own_ticks_ns();
    sys_sigaction(SIGPROF, NULL, &action);

    /* Another handler could need TLS, and a signal that is pending is waiting for the host. */
    bool is_safe =
        action.handler == (uintptr_t)absorbing_handler && !(sys_sigpending() & signal_bit(SIGPROF));
    sys_sigmask(is_safe ? SIG_UNBLOCK : SIG_BLOCK, signal_bit(SIGPROF));
}
