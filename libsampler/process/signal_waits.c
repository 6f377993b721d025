/* The sigwait family: it gives the host its own sampling signals, and never ours. */
#include "process/next.h"
#include "process/signals.h"
#include "sigsafe/handler.h"

#include <errno.h>

DECLARE_NEXT(sigtimedwait);

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    sigset_t real = *set;
    siginfo_t received;
    int number;

    if (!signal_roles.stand_in)
        return NEXT(sigtimedwait)(set, info, timeout);
    mask_to_real(&real);
    if (sigismember(set, signal_roles.sampling))
        sigaddset(&real, signal_roles.sampling);

    /* One of ours can only have been pending at the call, so the timeout still holds. */
    do
        number = NEXT(sigtimedwait)(&real, &received, timeout);
    while (number == signal_roles.sampling && signal_is_ours(&received));
    if (number < 0)
        return number;

    number = host_signal_restore(&received);
    if (info)
        *info = received;
    return number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number)
{
    int saved_errno = errno, result;

    do
        result = sigtimedwait(set, NULL, NULL);
    while (result < 0 && errno == EINTR);
    if (result < 0)
        return errno;
    errno = saved_errno;
    *number = result;
    return 0;
}

EXPORT int sigpending(sigset_t *set)
{
    long result = SYS(SYS_rt_sigpending, set, sizeof(signal_bits));

    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    if (signal_roles.stand_in)
        mask_to_host(set, false);
    return 0;
}
