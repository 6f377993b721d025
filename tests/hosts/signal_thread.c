/* Blocks every signal in every thread and collects them with sigwaitinfo; only its own SIGUSR1 may
 * arrive. Build: cc -O2 -pthread signal_thread.c Right profile: load_settings 20%, serve_requests
 * 80%, nothing in the waiting thread. */
#include "harness/host.h"

static NOINLINE void load_settings(void)
{
    BURN_MS(200);
}

static NOINLINE void *serve_requests(void *unused)
{
    sigset_t mask;

    BURN_MS(800);
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number <= SIGSYS; number++) {
        if (number != SIGKILL && number != SIGSTOP)
            expect(sigismember(&mask, number), "signal %d is no longer blocked", number);
    }
    REQUIRE(kill(getpid(), SIGUSR1) == 0);
    return unused;
}

int main(void)
{
    sigset_t all;
    long strays = 0;
    int number, last_stray = 0;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    load_settings();

    pthread_t worker = start_thread(serve_requests, NULL);
    while ((number = sigwaitinfo(&all, NULL)) != SIGUSR1) {
        strays++;
        last_stray = number;
    }
    join_thread(worker);

    expect(strays == 0, "%ld unexpected signals, the last was %d", strays, last_stray);
    return verdict();
}
