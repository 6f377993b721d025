/* The sigwait family. */
#include "interpose/wrapper.h"
#include "signals/host_signal.h"
#include "sources/ticks/handler.h"

/* The timeout is a struct timespec of either size. */
typedef int timed_signal_wait(const sigset_t *set, siginfo_t *info, const void *timeout);

/* Gives the host its own sampling signals, and never ours. */
static int wait_for_host_signal(timed_signal_wait *real_wait, const sigset_t *set, siginfo_t *info,
                                const void *timeout)
{
    siginfo_t received;
    sigset_t real;
    int number;

    if (!signals_are_translated())
        return real_wait(set, info, timeout);
    thread_mask_catch_up();
    if (host_signal_take_held(bits_of(set), info ? info : &received))
        return stand_in_signal();
    /* One of ours can only have been pending at the call, so the timeout still holds. */
    do
        number = real_wait(mask_for_wait(set, &real), &received, timeout);
    while (number == sampling_signal() && signal_is_ours(&received));
    if (number < 0)
        return number;

    number = host_signal_restore_waited(&received);
    if (info)
        *info = received;
    return number;
}

WRAPPER(int, sigtimedwait, (const sigset_t *set, siginfo_t *info, const void *timeout))
{
    return wait_for_host_signal(REAL(sigtimedwait), set, info, timeout);
}

#if defined(HAS_TIME64_FORMS) && defined(SAMPLER_SHARED)
WRAPPER(int, __sigtimedwait64, (const sigset_t *set, siginfo_t *info, const void *timeout))
{
    return wait_for_host_signal(REAL(__sigtimedwait64), set, info, timeout);
}
#endif

WRAPPER(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info))
{
    if (!signals_are_translated() && REAL(sigwaitinfo))
        return REAL(sigwaitinfo)(set, info);
    return wrapper_of_sigtimedwait(set, info, NULL);
}

WRAPPER(int, sigwait, (const sigset_t *set, int *number))
{
    int saved_errno = errno, result;

    if (!signals_are_translated() && REAL(sigwait))
        return REAL(sigwait)(set, number);
    do
        result = wrapper_of_sigtimedwait(set, NULL, NULL);
    while (result < 0 && errno == EINTR);
    if (result < 0)
        return errno;
    errno = saved_errno;
    *number = result;
    return 0;
}

WRAPPER(int, sigpending, (sigset_t * set))
{
    int result = REAL(sigpending)(set);

    if (result == 0 && signals_are_translated())
        put_bits(set, mask_to_host(bits_of(set), host_signal_is_held()));
    return result;
}
