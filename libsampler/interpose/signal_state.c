/* The calls that set a signal's action, a thread's mask and its alternate stack. */
#include "control/signal_choice.h"
#include "interpose/wrapper.h"
#include "signals/actions.h"
#include "signals/host_signal.h"
#include "threads/altstack.h"

WRAPPER(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old))
{
    if (!signals_are_translated())
        return REAL(sigaction)(number, action, old);
    if (number == SIGPROF && action && action->sa_handler == SIG_IGN)
        sigprof_will_be_ignored();
    else if (number == SIGPROF && action && action->sa_handler != SIG_DFL)
        sigprof_will_be_handled();
    return host_sigaction(number, action, old);
}

#if defined(__GLIBC__) && defined(SAMPLER_SHARED)
/* Other wrappers of sigaction pass their calls on to this name, so it must not lead back to them.
 */
WRAPPER(int, __sigaction, (int number, const struct sigaction *action, struct sigaction *old))
{
    if (signals_are_translated() && signal_is_displaced(number))
        return host_sigaction(number, action, old);
    return REAL(__sigaction)(number, action, old);
}
#endif

/* libunwind and the host's filter run on the handler's stack, and must not let in a second sample.
 */
static bool translates_masks(void)
{
    return signals_are_translated() && !is_on_handler_stack();
}

WRAPPER(int, pthread_sigmask, (int how, const sigset_t *set, sigset_t *old))
{
    library_note_wrapper_reached();
    if (!translates_masks())
        return REAL(pthread_sigmask)(how, set, old);
    if (set && how != SIG_UNBLOCK && (bits_of(set) & signal_bit(SIGPROF)) &&
        !(bits_of(set) & signal_bit(HARMLESS_SIGNAL)))
        sigprof_will_be_blocked();

    int error = thread_mask_change(REAL(pthread_sigmask), how, set, old);
    host_signal_release_held();
    return error;
}

WRAPPER(int, sigprocmask, (int how, const sigset_t *set, sigset_t *old))
{
    if (!translates_masks() && REAL(sigprocmask))
        return REAL(sigprocmask)(how, set, old);

    int error = wrapper_of_pthread_sigmask(how, set, old);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

WRAPPER(int, sigaltstack, (const stack_t *stack, stack_t *old))
{
    return library_is_awake() || !REAL(sigaltstack) ? host_sigaltstack(stack, old)
                                                    : REAL(sigaltstack)(stack, old);
}
