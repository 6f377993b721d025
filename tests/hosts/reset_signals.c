/* Sets every signal to its default, then ignores it, then gives it a handler that must never run,
 * by a different call each time.  Build: cc -O2 reset_signals.c   (glibc)
 * Right profile: a quarter each in after_default, after_ignore, after_handler and after_hold. */
#include "harness/host.h"

/* The System V calls are old, but programs still use them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { SHARE_MS = 150 };

static volatile sig_atomic_t last_stray;

static void on_stray(int number)
{
    last_stray = number;
}

static sighandler_t by_sigaction(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler}, previous;

    return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

/* `before` is what each signal must have had, or SIG_ERR where that was inherited. */
static void set_all(sighandler_t (*set)(int, sighandler_t), sighandler_t before, sighandler_t after)
{
    for (int number = 1; number <= SIGRTMAX; number++) {
        if (!is_catchable(number))
            continue;
        sighandler_t previous = set(number, after);
        REQUIRE(previous != SIG_ERR);
        expect(before == SIG_ERR || previous == before, "signal %d had another setting", number);
    }
}

static NOINLINE void after_default(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void after_ignore(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void after_handler(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void after_hold(void)
{
    BURN_MS(SHARE_MS);
}

int main(void)
{
    set_all(by_sigaction, SIG_ERR, SIG_DFL);
    after_default();
    set_all(signal, SIG_DFL, SIG_IGN);
    after_ignore();
    set_all(sysv_signal, SIG_IGN, on_stray);
    after_handler();
    set_all(sigset, on_stray, SIG_HOLD);
    after_hold();
    set_all(sigset, SIG_HOLD, on_stray);
    expect(last_stray == 0, "signal %d arrived from nowhere", (int)last_stray);
    return verdict();
}
