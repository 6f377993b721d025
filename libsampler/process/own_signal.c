/* The calls by which a host sends, times or reads the sampling signal for its own ends. */
#include "process/next.h"
#include "process/signals.h"

#include <pthread.h>
#include <sys/signalfd.h>
#include <sys/time.h>

DECLARE_NEXT(pthread_kill);
DECLARE_NEXT(setitimer);
DECLARE_NEXT(signalfd);

/* Sent as it is, it could merge with one of ours that is pending, and be lost. */
EXPORT int pthread_kill(pthread_t handle, int number)
{
    if (number == signal_roles.sampling && signal_roles.stand_in && signals_are_ours()) {
        signal_roles.kills_by_stand_in = true;
        number = signal_roles.stand_in;
    }
    return NEXT(pthread_kill)(handle, number);
}

#ifdef __GLIBC__
typedef __itimer_which_t itimer_kind;
#else
typedef int itimer_kind;
#endif

EXPORT int setitimer(itimer_kind which, const struct itimerval *value, struct itimerval *old)
{
    if (which == ITIMER_PROF && value && (value->it_value.tv_sec || value->it_value.tv_usec))
        signals_share_ticks();
    return NEXT(setitimer)(which, value, old);
}

/* A signalfd shows a signal's real number, so from now on the host's must wait under that. */
EXPORT int signalfd(int fd, const sigset_t *set, int flags)
{
    if (!signal_roles.stand_in || !(bits_of(set) & signal_bit(signal_roles.sampling)))
        return NEXT(signalfd)(fd, set, flags);

    signal_bits stand_in = signal_bit(signal_roles.stand_in);
    const struct sys_time no_wait = {0};
    siginfo_t info;

    signal_roles.has_signalfd = true;
    if (SYS(SYS_rt_sigtimedwait, &stand_in, &info, &no_wait, sizeof stand_in) > 0)
        SYS(SYS_rt_tgsigqueueinfo, sys_getpid(), sys_gettid(), host_signal_restore(&info), &info);
    return NEXT(signalfd)(fd, set, flags);
}
