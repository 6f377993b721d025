/* The older signal functions. Inside the C library they would bypass sigaction and sigprocmask. */
#include "process/next.h"
#include "process/signals.h"

#include <errno.h>

/* Which of these the headers declare depends on the C library. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-redundant-declaration)
 */
sighandler_t bsd_signal(int number, sighandler_t handler);
sighandler_t sysv_signal(int number, sighandler_t handler);
sighandler_t __sysv_signal(int number, sighandler_t handler);
int sigblock(int mask);
int sigsetmask(int mask);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-redundant-declaration)
 */

static _Atomic signal_bits interrupting; /* by siginterrupt */

static sighandler_t install(int number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;

    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    if ((flags & SA_RESTART) && sigaddset(&action.sa_mask, number) == 0 &&
        (interrupting & signal_bit(number)))
        action.sa_flags = 0;
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return install(number, handler, SA_RESTART);
}

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return install(number, handler, SA_RESTART);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return install(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

/* What `signal` means in a program built for strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return sysv_signal(number, handler);
}

EXPORT int siginterrupt(int number, int interrupts)
{
    struct sigaction action;

    if (sigaction(number, NULL, &action) != 0)
        return -1;
    if (interrupts) {
        interrupting |= signal_bit(number);
        action.sa_flags &= ~SA_RESTART;
    } else {
        interrupting &= ~signal_bit(number);
        action.sa_flags |= SA_RESTART;
    }
    return sigaction(number, &action, NULL);
}

EXPORT int sigignore(int number)
{
    return install(number, SIG_IGN, 0) == SIG_ERR ? -1 : 0;
}

/* Returns whether the signal was blocked before, or -1. */
static int change_one(int how, int number)
{
    sigset_t set, old;

    sigemptyset(&set);
    if (sigaddset(&set, number) != 0 || sigprocmask(how, &set, &old) != 0)
        return -1;
    return sigismember(&old, number);
}

EXPORT int sighold(int number)
{
    return change_one(SIG_BLOCK, number) < 0 ? -1 : 0;
}

EXPORT int sigrelse(int number)
{
    return change_one(SIG_UNBLOCK, number) < 0 ? -1 : 0;
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction old = {.sa_handler = SIG_ERR};

    if (handler == SIG_HOLD)
        sigaction(number, NULL, &old);
    else
        old.sa_handler = install(number, handler, 0);
    if (old.sa_handler == SIG_ERR)
        return SIG_ERR;
    return change_one(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, number) ? SIG_HOLD
                                                                             : old.sa_handler;
}

static int change_first_word(int how, int mask)
{
    sigset_t set, old;

    sigemptyset(&set);
    __builtin_memcpy(&set, &mask, sizeof mask);
    return sigprocmask(how, &set, &old) == 0 ? (int)bits_of(&old) : -1;
}

EXPORT int sigblock(int mask)
{
    return change_first_word(SIG_BLOCK, mask);
}

EXPORT int sigsetmask(int mask)
{
    return change_first_word(SIG_SETMASK, mask);
}
