/* The older signal functions. Inside the C library they would bypass sigaction and sigprocmask. A
 * static program has nothing to pass them on to, so there they are always carried out here. */
#include "interpose/wrapper.h"
#include "signals/actions.h"

static _Atomic signal_bits interrupting; /* by siginterrupt */

static bool concerns_us(int number)
{
    return signals_are_translated() && (number == SIGPROF || signal_is_displaced(number));
}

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

static sighandler_t install_or_pass_on(sighandler_t (*real)(int, sighandler_t), int number,
                                       sighandler_t handler, int flags)
{
    if (!real || concerns_us(number))
        return install(number, handler, flags);

    sighandler_t old = real(number, handler);
    if (old != SIG_ERR)
        signals_note_plain_action(number);
    return old;
}

#define WRAP_SIGNAL(symbol, flags)                                              \
    WRAPPER(sighandler_t, symbol, (int number, sighandler_t handler))           \
    {                                                                           \
        return install_or_pass_on(REAL(symbol), number, handler, (int)(flags)); \
    }

WRAP_SIGNAL(signal, SA_RESTART)
WRAP_SIGNAL(bsd_signal, SA_RESTART)
#ifdef __GLIBC__
WRAP_SIGNAL(ssignal, SA_RESTART)
#endif
WRAP_SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
/* What `signal` means in a program built for strict ISO C. */
WRAP_SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)

WRAPPER(int, siginterrupt, (int number, int interrupts))
{
    struct sigaction action;

    if (REAL(siginterrupt) && !concerns_us(number))
        return REAL(siginterrupt)(number, interrupts);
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

#define PASS_ON_UNLESS_TRANSLATED(symbol, ...)     \
    if (!signals_are_translated() && REAL(symbol)) \
    return REAL(symbol)(__VA_ARGS__)

WRAPPER(int, sigignore, (int number))
{
    PASS_ON_UNLESS_TRANSLATED(sigignore, number);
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

WRAPPER(int, sighold, (int number))
{
    PASS_ON_UNLESS_TRANSLATED(sighold, number);
    return change_one(SIG_BLOCK, number) < 0 ? -1 : 0;
}

WRAPPER(int, sigrelse, (int number))
{
    PASS_ON_UNLESS_TRANSLATED(sigrelse, number);
    return change_one(SIG_UNBLOCK, number) < 0 ? -1 : 0;
}

WRAPPER(sighandler_t, sigset, (int number, sighandler_t handler))
{
    struct sigaction old = {.sa_handler = SIG_ERR};

    PASS_ON_UNLESS_TRANSLATED(sigset, number, handler);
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
    put_bits(&set, (uint32_t)mask);
    return sigprocmask(how, &set, &old) == 0 ? (int)bits_of(&old) : -1;
}

WRAPPER(int, sigblock, (int mask))
{
    PASS_ON_UNLESS_TRANSLATED(sigblock, mask);
    return change_first_word(SIG_BLOCK, mask);
}

WRAPPER(int, sigsetmask, (int mask))
{
    PASS_ON_UNLESS_TRANSLATED(sigsetmask, mask);
    return change_first_word(SIG_SETMASK, mask);
}
