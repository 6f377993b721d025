/* Waits that take a mask of their own. Their timeouts are passed on unread, whatever their size. */
#include "interpose/wrapper.h"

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

#define WRAP_EPOLL_PWAIT(symbol, timeout_type)                                        \
    WRAP_MASKED_WAIT(symbol, (int fd, void *events, int count, timeout_type timeout), \
                     (fd, events, count, timeout))

/* What _FORTIFY_SOURCE makes of ppoll. */
#define WRAP_CHECKED_PPOLL(symbol)                                                                \
    WRAPPER(                                                                                      \
        int, symbol,                                                                              \
        (void *fds, unsigned long count, const void *timeout, const sigset_t *mask, size_t size)) \
    {                                                                                             \
        sigset_t real;                                                                            \
                                                                                                  \
        return REAL(symbol)(fds, count, timeout, mask_for_wait(mask, &real), size);               \
    }

#define WRAP_SIGSUSPEND(symbol)                          \
    WRAPPER(int, symbol, (const sigset_t *mask))         \
    {                                                    \
        sigset_t real;                                   \
                                                         \
        return REAL(symbol)(mask_for_wait(mask, &real)); \
    }

WRAP_PPOLL(ppoll)
WRAP_PSELECT(pselect)
WRAP_EPOLL_PWAIT(epoll_pwait, int)
WRAP_SIGSUSPEND(sigsuspend)

#ifdef __GLIBC__
WRAP_SIGSUSPEND(__sigsuspend)
WRAP_CHECKED_PPOLL(__ppoll_chk)
#endif
#ifdef HAVE_EPOLL_PWAIT2
WRAP_EPOLL_PWAIT(epoll_pwait2, const void *)
#endif

#ifdef HAS_TIME64_FORMS
WRAP_PPOLL(__ppoll64)
WRAP_PSELECT(__pselect64)
#if __GLIBC_MINOR__ >= 35
WRAP_EPOLL_PWAIT(__epoll_pwait2_time64, const void *)
#endif
#if __GLIBC_MINOR__ >= 37
WRAP_CHECKED_PPOLL(__ppoll64_chk)
#endif
#endif
