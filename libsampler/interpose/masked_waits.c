/* Waits that take a mask of their own. Their timeouts are passed on unread, whatever their size. */
#include "interpose/wrapper.h"
#include "threads/altstack.h"

/* The body of a wrapper that has a `mask`. In `call`, it is `real_mask`. */
#define WAIT_BY(call)                                                             \
    sigset_t translated;                                                          \
    const sigset_t *real_mask = mask_for_wait(mask, &translated);                 \
    int result;                                                                   \
                                                                                  \
    do                                                                            \
        result = call;                                                            \
    while (result < 0 && errno == EINTR && masked_wait_was_overtaken(real_mask)); \
    return result

/* For a function whose last parameter is the mask. */
#define WRAP_MASKED_WAIT(symbol, parameters, arguments)           \
    WRAPPER(int, symbol, (LIST parameters, const sigset_t *mask)) \
    {                                                             \
        WAIT_BY(REAL(symbol)(LIST arguments, real_mask));         \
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
        WAIT_BY(REAL(symbol)(fds, count, timeout, real_mask, size));                              \
    }

#define WRAP_SIGSUSPEND(symbol)                            \
    WRAPPER(int, symbol, (const sigset_t *mask))           \
    {                                                      \
        WAIT_BY(host_sigsuspend(REAL(symbol), real_mask)); \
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
