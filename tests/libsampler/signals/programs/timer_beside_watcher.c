/* The first thread sleeps while another works under an ITIMER_PROF. The kernel gives the first
 * thread the signals that a running one blocks, so it is woken if the watcher does. */
#include "harness/host.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/time.h>

static atomic_int handled;
static int bell[2];

static void on_sigprof(int number)
{
    (void)number;
    handled++;
}

static void *work(void *unused)
{
    struct itimerval often = {{0, 1000}, {0, 1000}}, never = {{0, 0}, {0, 0}};
    struct itimerval distant = {{0, 0}, {100, 0}};

    /* The watcher learns of the timer when it next wakes. */
    REQUIRE(setitimer(ITIMER_PROF, &distant, NULL) == 0);
    usleep(200000);
    REQUIRE(setitimer(ITIMER_PROF, &often, NULL) == 0);
    BURN_MS(1000);
    REQUIRE(setitimer(ITIMER_PROF, &never, NULL) == 0);
    close(bell[1]);
    return unused;
}

int main(void)
{
    long interruptions = 0;

    REQUIRE(pipe(bell) == 0);
    signal(SIGPROF, on_sigprof);
    pthread_t worker = start_thread(work, NULL);
    while (poll(&(struct pollfd){.fd = bell[0], .events = POLLIN}, 1, -1) < 0)
        interruptions++;
    join_thread(worker);
    expect(interruptions == 0, "the first thread was woken %ld times", interruptions);
    expect(handled > 0, "the timer's signals never came");
    return verdict();
}
