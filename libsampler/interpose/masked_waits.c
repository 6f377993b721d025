/* Waits that take a mask of their own. Their timeouts are passed on unread, whatever their size. */
#include "interpose/wrapper.h"

#define LIST(...) __VA_ARGS__

/* For a function whose last parameter is the mask. */
#define WRAP_MASKED_WAIT(symbol, parameters, arguments)                  \
    WRAPPER(int, symbol, (LIST parameters, const sigset_t *mask))        \
    {                                                                    \
        sigset_t real;                                                   \
                                                                         \
        return REAL(symbol)(LIST arguments, mask_for_wait(mask, &real)); \
    }

#define WRAP_PPOLL(symbol)                                                          \
    WRAP_MASKED_WAIT(symbol, (void *fds, unsigned long count, const void *timeout), \
                     (fds, count, timeout))

#define WRAP_PSELECT(symbol)                                                                    \
    WRAP_MASKED_WAIT(symbol,                                                                    \
                     (int count, void *reads, void *writes, void *errors, const void *timeout), \
                     (count, reads, writes, errors, timeout))

WRAP_PPOLL(ppoll)
WRAP_PSELECT(pselect)
WRAP_MASKED_WAIT(epoll_pwait, (int fd, void *events, int count, int timeout),
                 (fd, events, count, timeout))

WRAPPER(int, sigsuspend, (const sigset_t *mask))
{
    sigset_t real;

    return REAL(sigsuspend)(mask_for_wait(mask, &real));
}
