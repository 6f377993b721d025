/* Waits that take a mask of their own. */
#undef _FORTIFY_SOURCE /* its inline ppoll would clash with ours */

#include "process/next.h"
#include "process/signals.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

DECLARE_NEXT(sigsuspend);
DECLARE_NEXT(ppoll);
DECLARE_NEXT(pselect);
DECLARE_NEXT(epoll_pwait);

/* The sampling signal keeps its place too: a sleeping thread has no use for it. */
static const sigset_t *real_mask(const sigset_t *mask, sigset_t *real)
{
    if (!mask || !signal_roles.stand_in)
        return mask;
    *real = *mask;
    mask_to_real(real);
    if (sigismember(mask, signal_roles.sampling))
        sigaddset(real, signal_roles.sampling);
    return real;
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    sigset_t real;

    return NEXT(sigsuspend)(real_mask(mask, &real));
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask)
{
    sigset_t real;

    return NEXT(ppoll)(fds, count, timeout, real_mask(mask, &real));
}

EXPORT int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                   const struct timespec *timeout, const sigset_t *mask)
{
    sigset_t real;

    return NEXT(pselect)(count, reads, writes, errors, timeout, real_mask(mask, &real));
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int count, int timeout,
                       const sigset_t *mask)
{
    sigset_t real;

    return NEXT(epoll_pwait)(fd, events, count, timeout, real_mask(mask, &real));
}
