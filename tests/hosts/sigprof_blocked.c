/* Keeps SIGPROF blocked and sends it to itself. Each one must stay pending through its work, and
 * arrive once: by sigwait, sigtimedwait, sigsuspend, ppoll or unblocking; with an argument, also by
 * signalfd.
 * Build: cc -O2 -pthread sigprof_blocked.c
 * Right profile: half each in work_while_pending and work_while_clear. */
#include "harness/host.h"

#include <poll.h>
#include <sys/signalfd.h>

enum { SLICE_MS = 40, TOKEN = 42 };

static sigset_t only_sigprof, no_signals;
static volatile sig_atomic_t handled;

static void on_sigprof(int number, siginfo_t *info, void *context)
{
    (void)context;
    handled += number == SIGPROF && info->si_value.sival_int == TOKEN ? 1 : 100;
}

/* Each of these takes the pending signal, and returns whether it was the one sent. */
static int by_sigwait(void)
{
    int number;

    return sigwait(&only_sigprof, &number) == 0 && number == SIGPROF;
}

static int by_sigtimedwait(void)
{
    struct timespec no_time = {0, 0};
    siginfo_t info;

    return sigtimedwait(&only_sigprof, &info, &no_time) == SIGPROF && info.si_signo == SIGPROF &&
           info.si_code == SI_QUEUE && info.si_value.sival_int == TOKEN;
}

static int by_signalfd(void)
{
    struct signalfd_siginfo info;
    int fd = signalfd(-1, &only_sigprof, SFD_NONBLOCK);
    int got = read(fd, &info, sizeof info) == sizeof info;

    close(fd);
    return got && info.ssi_signo == SIGPROF && info.ssi_int == TOKEN;
}

static int by_sigsuspend(void)
{
    return sigsuspend(&no_signals) < 0 && errno == EINTR && handled == 1;
}

static int by_ppoll(void)
{
    struct timespec second = {1, 0};

    return ppoll(NULL, 0, &second, &no_signals) < 0 && errno == EINTR && handled == 1;
}

static int by_unblocking(void)
{
    mask_one_signal(SIG_UNBLOCK, SIGPROF);
    int arrived = handled == 1;
    mask_one_signal(SIG_BLOCK, SIGPROF);
    return arrived;
}

static NOINLINE void work_while_pending(void)
{
    BURN_MS(SLICE_MS);
}

static NOINLINE void work_while_clear(void)
{
    BURN_MS(SLICE_MS);
}

static void send_and_take(const char *way, int (*take)(void))
{
    handled = 0;
    REQUIRE(sigqueue(getpid(), SIGPROF, (union sigval){.sival_int = TOKEN}) == 0);
    work_while_pending();
    expect(handled == 0 && is_pending(SIGPROF), "before %s: the signal is not pending", way);
    expect(take(), "%s did not get the signal", way);
    handled = 0;
    work_while_clear();
    expect(handled == 0 && !is_pending(SIGPROF), "after %s: there is another signal", way);
    expect(is_blocked(SIGPROF), "after %s: the signal is not blocked", way);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_sigaction = on_sigprof, .sa_flags = SA_SIGINFO};

    sigaddset(&only_sigprof, SIGPROF);
    REQUIRE(sigaction(SIGPROF, &action, NULL) == 0);
    mask_one_signal(SIG_BLOCK, SIGPROF);

    send_and_take("sigwait", by_sigwait);
    send_and_take("sigtimedwait", by_sigtimedwait);
    send_and_take("sigsuspend", by_sigsuspend);
    send_and_take("ppoll", by_ppoll);
    send_and_take("unblocking", by_unblocking);
    if (number_argument(argc, argv, 1, 0))
        send_and_take("signalfd", by_signalfd);
    return verdict();
}
