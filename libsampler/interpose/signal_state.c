/* The calls that set a signal's action, a thread's mask and its alternate stack. */
#include "control/signal_choice.h"
#include "interpose/wrapper.h"
#include "signals/actions.h"
#include "threads/altstack.h"

WRAPPER(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old))
{
    if (!signals_are_translated())
        return REAL(sigaction)(number, action, old);
    if (number == SIGPROF && action && action->sa_handler == SIG_IGN)
        sigprof_will_be_ignored();
    return host_sigaction(number, action, old);
}

/* libunwind and the host's filter run on the handler's stack, and must not let in a second sample.
 */
static bool translates_masks(void)
{
    return signals_are_translated() && !is_on_handler_stack();
}

WRAPPER(int, pthread_sigmask, (int how, const sigset_t *set, sigset_t *old))
{
    library_note_wrapper_reached();
    return translates_masks() ? thread_mask_change(REAL(pthread_sigmask), how, set, old)
                              : REAL(pthread_sigmask)(how, set, old);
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
