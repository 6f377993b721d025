/* The calls by which a host sends, times or reads the sampling signal for its own ends. */
#include "base/process.h"
#include "control/signal_choice.h"
#include "interpose/versions.h"
#include "signals/host_signal.h"

#include <pthread.h>
#include <sys/time.h>

#define WRAP_PTHREAD_KILL(id, is_old)                                                      \
    VERSION_WRAPPER(int, id, (pthread_t handle, int number))                               \
    {                                                                                      \
        if (signals_are_translated() && number == sampling_signal() && process_is_owner()) \
            number = host_signal_to_send(number);                                          \
        return REAL(id)(handle, number);                                                   \
    }

WRAP_EACH_VERSION(WRAP_PTHREAD_KILL, pthread_kill);

/* A struct itimerval is an interval and a first expiry, each of two fields of that type. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `field` is a type */
#define WRAP_SETITIMER(symbol, field)                                    \
    WRAPPER(int, symbol, (int which, const field *value, field *old))    \
    {                                                                    \
        if (which == ITIMER_PROF && signals_are_translated() && value && \
            (value[2] || (uint32_t)value[3]))                            \
            sigprof_will_be_timed();                                     \
        return REAL(symbol)(which, value, old);                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_SETITIMER(setitimer, long)
#ifdef HAS_TIME64_FORMS
WRAP_SETITIMER(__setitimer64, int64_t)
#endif

WRAPPER(int, signalfd, (int fd, const sigset_t *set, int flags))
{
    if (signals_are_translated() && (bits_of(set) & signal_bit(sampling_signal())))
        host_signal_expect_signalfd();
    return REAL(signalfd)(fd, set, flags);
}
