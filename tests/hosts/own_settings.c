/* Reads back its signal actions, masks, alternate stack and timers, which must be just what it set.
 * Build: cc -O2 -pthread own_settings.c
 * Right profile: everything in settle, 0.4 s. */
#include "harness/host.h"

#include <sys/time.h>

enum { ALTERNATE_STACK = 64 << 10, SETTABLE_FLAGS = SA_SIGINFO | SA_ONSTACK | SA_RESTART };

static void on_signal(int number)
{
    expect(0, "signal %d arrived from nowhere", number);
}

static NOINLINE void settle(void)
{
    BURN_MS(50);
}

static void expect_same_signals(const sigset_t *found, const sigset_t *wanted, const char *what)
{
    for (int number = 1; number <= SIGRTMAX; number++) {
        if (is_catchable(number))
            expect(sigismember(found, number) == sigismember(wanted, number),
                   "signal %d is wrong in %s", number, what);
    }
}

static void expect_no_alternate_stack(void)
{
    stack_t current;

    REQUIRE(sigaltstack(NULL, &current) == 0);
    expect(current.ss_flags == SS_DISABLE, "there is an alternate stack");
}

static void check_untouched(void)
{
    struct itimerval timer;

    settle();
    for (int number = 1; number <= SIGRTMAX; number++) {
        if (is_catchable(number))
            expect(handler_of(number) == SIG_DFL || handler_of(number) == SIG_IGN,
                   "signal %d has a handler", number);
    }
    for (int which = ITIMER_REAL; which <= ITIMER_PROF; which++) {
        REQUIRE(getitimer(which, &timer) == 0);
        expect(!timerisset(&timer.it_value), "interval timer %d is running", which);
    }
    expect_no_alternate_stack();
}

static void check_action(int number, int masked, int flags)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags}, found;

    sigaddset(&action.sa_mask, masked);
    REQUIRE(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &found) == 0);
    expect(found.sa_handler == on_signal, "signal %d has another handler", number);
    expect((found.sa_flags & SETTABLE_FLAGS) == flags, "signal %d has other flags", number);
    expect_same_signals(&found.sa_mask, &action.sa_mask, "an action's mask");
}

static void *check_thread(void *wanted)
{
    sigset_t found, none;

    settle();
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &found) == 0);
    expect_same_signals(&found, wanted, "the mask");
    sigemptyset(&none);
    REQUIRE(sigpending(&found) == 0);
    expect_same_signals(&found, &none, "the pending set");
    expect_no_alternate_stack();
    return NULL;
}

static void check_mask(sigset_t *mask)
{
    REQUIRE(sigprocmask(SIG_SETMASK, mask, NULL) == 0);
    check_thread(mask);
    join_thread(start_thread(check_thread, mask));
}

static void check_alternate_stack(void)
{
    stack_t own = {.ss_sp = map_stack(ALTERNATE_STACK), .ss_size = ALTERNATE_STACK}, previous;

    REQUIRE(sigaltstack(&own, &previous) == 0);
    expect(previous.ss_flags == SS_DISABLE, "an alternate stack was replaced");
    settle();
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &previous) == 0);
    expect(previous.ss_sp == own.ss_sp && previous.ss_size == own.ss_size && !previous.ss_flags,
           "the alternate stack is another one");
    expect_no_alternate_stack();
}

int main(void)
{
    sigset_t mask;

    check_untouched();
    check_action(SIGPROF, SIGUSR1, 0);
    check_action(SIGUSR1, SIGPROF, SA_RESTART);
    check_action(SIGURG, SIGHUP, SA_ONSTACK);
    check_alternate_stack();

    sigemptyset(&mask);
    check_mask(&mask);
    sigaddset(&mask, SIGPROF);
    check_mask(&mask);
    sigfillset(&mask);
    sigdelset(&mask, SIGPROF);
    check_mask(&mask);
    return verdict();
}
