/* Gives SIGPROF each kind of action in turn: ignored, fatal by default, one-shot, interrupting a
 * read or restarting it, and sent by a timer of its own.  Build: cc -O2 sigprof_actions.c
 * Right profile: everything in work, 0.4 s; a quarter of it in a child that SIGPROF kills. */
#include "harness/host.h"

enum { TOKEN = 42 };

static volatile sig_atomic_t handled, foreign, masked_inside;
static int channel[2];

static void on_sigprof(int number, siginfo_t *info, void *context)
{
    (void)context;
    handled++;
    foreign += info->si_code == SI_TIMER && info->si_value.sival_int != TOKEN;
    masked_inside = is_blocked(number) && is_blocked(SIGUSR1) && !is_blocked(SIGUSR2);
    REQUIRE(write(channel[1], "x", 1) == 1);
}

static NOINLINE void work(void)
{
    BURN_MS(100);
}

static void install_handler(int flags)
{
    struct sigaction action = {.sa_sigaction = on_sigprof, .sa_flags = SA_SIGINFO | flags};

    sigaddset(&action.sa_mask, SIGUSR1);
    REQUIRE(sigaction(SIGPROF, &action, NULL) == 0);
    handled = 0;
}

static void die_by_default(void)
{
    signal(SIGPROF, SIG_DFL);
    work();
    raise(SIGPROF);
}

/* Reads an empty pipe, which the handler fills when this program's own timer expires. */
static ssize_t read_until_timer(int flags)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    struct itimerspec soon = {.it_value = {0, 100000000}};
    timer_t timer;
    char byte;

    event.sigev_value.sival_int = TOKEN;
    REQUIRE(pipe(channel) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    install_handler(flags);
    work();
    REQUIRE(timer_settime(timer, 0, &soon, NULL) == 0);
    ssize_t result = read(channel[0], &byte, 1);
    expect(handled == 1 && !foreign, "the timer's handler ran %d times", (int)handled);
    REQUIRE(timer_delete(timer) == 0);
    return result;
}

int main(void)
{
    signal(SIGPROF, SIG_IGN);
    raise(SIGPROF);
    work();

    int status = status_of(start_child(die_by_default));
    expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF, "wait status %#x", status);

    expect(read_until_timer(SA_RESTART) == 1, "a read was not restarted");
    expect(read_until_timer(0) < 0, "a read was restarted without SA_RESTART");
    expect(masked_inside, "the handler ran with another mask");

    install_handler(SA_RESETHAND);
    raise(SIGPROF);
    expect(handled == 1 && handler_of(SIGPROF) == SIG_DFL, "the one-shot handler stayed");
    return verdict();
}
