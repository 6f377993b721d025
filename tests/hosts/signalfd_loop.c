/* An event loop that blocks every signal and reads them all from a signalfd; only the SIGUSR1 that
 * it sends itself may come.  Build: cc -O2 signalfd_loop.c
 * Right profile: everything in handle_event, 0.4 s. */
#include "harness/host.h"

#include <sys/signalfd.h>

enum { EVENTS = 100 };

static NOINLINE void handle_event(void)
{
    BURN_MS(4);
}

int main(void)
{
    struct signalfd_siginfo info;
    sigset_t all;
    int own = 0, strays = 0;

    sigfillset(&all);
    REQUIRE(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    REQUIRE(fd >= 0);

    for (int i = 0; i < EVENTS; i++) {
        REQUIRE(kill(getpid(), SIGUSR1) == 0);
        handle_event();
        while (read(fd, &info, sizeof info) == sizeof info)
            ++*(info.ssi_signo == SIGUSR1 ? &own : &strays);
    }
    expect(own == EVENTS && strays == 0, "%d own signals and %d others", own, strays);
    return verdict();
}
