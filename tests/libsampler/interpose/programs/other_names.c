/* Usage: other_names CASE
 * Calls functions that have further names in the C library: aliases, fortified forms, and the
 * time64 forms that -D_TIME_BITS=64 selects on i386.  Right profile: 0.05 s in work. */
#include "harness/host.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>

enum { WAIT_MS = 100 };

int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static const struct timespec limit = {0, WAIT_MS * 1000000};
static volatile sig_atomic_t deliveries;
static volatile nfds_t one = 1; /* not a constant, so that _FORTIFY_SOURCE must check it */

static NOINLINE void work(void)
{
    BURN_MS(50);
}

static void count_delivery(int number)
{
    (void)number;
    deliveries++;
}

static int wait_by_ppoll(const sigset_t *mask)
{
    struct pollfd unused[1] = {{.fd = -1}};

    return ppoll(unused, one, &limit, mask);
}

static int wait_by_pselect(const sigset_t *mask)
{
    return pselect(0, NULL, NULL, NULL, &limit, mask);
}

static int wait_by_epoll_pwait2(const sigset_t *mask)
{
    return epoll_pwait2(epoll_create1(0), &(struct epoll_event){0}, 1, &limit, mask);
}

/* With SIGPROF pending, a wait that blocks it lasts its time, and one that does not delivers it. */
static void check_wait(int (*wait_under)(const sigset_t *))
{
    double began_ms = clock_ms(CLOCK_MONOTONIC);
    sigset_t mask;

    REQUIRE(signal(SIGPROF, count_delivery) != SIG_ERR);
    mask_one_signal(SIG_BLOCK, SIGPROF);
    REQUIRE(raise(SIGPROF) == 0 && sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    expect(wait_under(&mask) == 0 && deliveries == 0, "the wait did not block SIGPROF");
    expect(clock_ms(CLOCK_MONOTONIC) - began_ms >= WAIT_MS, "the wait ended early");
    sigemptyset(&mask);
    expect(wait_under(&mask) == -1 && deliveries == 1, "the wait did not deliver SIGPROF");
}

static void by_ppoll(void)
{
    check_wait(wait_by_ppoll);
}

static void by_pselect(void)
{
    check_wait(wait_by_pselect);
}

static void by_epoll_pwait2(void)
{
    check_wait(wait_by_epoll_pwait2);
}

static void by_sigtimedwait(void)
{
    double began_ms = clock_ms(CLOCK_MONOTONIC);
    sigset_t wanted;

    sigemptyset(&wanted);
    sigaddset(&wanted, SIGPROF);
    mask_one_signal(SIG_BLOCK, SIGPROF);
    expect(sigtimedwait(&wanted, NULL, &limit) == -1 && errno == EAGAIN, "a signal came");
    expect(clock_ms(CLOCK_MONOTONIC) - began_ms >= WAIT_MS, "the wait ended early");
    REQUIRE(raise(SIGPROF) == 0);
    expect(sigtimedwait(&wanted, NULL, &limit) == SIGPROF, "no SIGPROF came");
}

static void by_setitimer(void)
{
    const struct itimerval once = {.it_value = {0, 20000}};

    REQUIRE(signal(SIGPROF, count_delivery) != SIG_ERR);
    REQUIRE(setitimer(ITIMER_PROF, &once, NULL) == 0);
    BURN_MS(200);
    expect(deliveries == 1, "the timer fired %d times", (int)deliveries);
}

static void by_ssignal(void)
{
    expect(ssignal(SIGPROF, SIG_DFL) == SIG_DFL, "SIGPROF had a handler");
}

static void by_underscored_sigaction(void)
{
    struct sigaction old;

    REQUIRE(__sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_DFL}, &old) == 0);
    expect(old.sa_handler == SIG_DFL, "SIGPROF had a handler");
}

static const struct named_case cases[] = {
    {"ppoll", by_ppoll},
    {"pselect", by_pselect},
    {"epoll_pwait2", by_epoll_pwait2},
    {"sigtimedwait", by_sigtimedwait},
    {"setitimer", by_setitimer},
    {"ssignal", by_ssignal},
    {"__sigaction", by_underscored_sigaction},
};

int main(int argc, char **argv)
{
    (void)argc;
    RUN_CASE(cases, argv[1]);
    work();
    return verdict();
}
