/* Has no signal handlers, so none of its waits may be interrupted: first between bursts of its own
 * work, then while a thread that blocks all signals works.  Build: cc -O2 -pthread poll_no_eintr.c
 * Right profile: background_work 60%, foreground_work most of the rest, little in wait_briefly. */
#include "harness/host.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/select.h>

static atomic_int background_done;
static int epoll_fd;

/* Sleeps about a millisecond, by a different call each turn; returns whether it was interrupted. */
static NOINLINE int wait_briefly(void)
{
    static unsigned turn;
    struct timespec pause = {0, 1000000};
    struct epoll_event event;
    int result;

    switch (turn++ % 4) {
    case 0:
        result = poll(NULL, 0, 1);
        break;
    case 1:
        result = nanosleep(&pause, NULL);
        break;
    case 2:
        result = pselect(0, NULL, NULL, NULL, &pause, NULL);
        break;
    default:
        result = epoll_wait(epoll_fd, &event, 1, 1);
    }
    return result < 0 && errno == EINTR;
}

static NOINLINE void foreground_work(void)
{
    BURN_MS(0.7);
}

static NOINLINE void *background_work(void *unused)
{
    BURN_MS(600);
    background_done = 1;
    return unused;
}

static pthread_t start_masked_thread(void *(*body)(void *))
{
    sigset_t all, previous;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread = start_thread(body, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return thread;
}

int main(void)
{
    long alone = 0, beside_worker = 0;

    REQUIRE((epoll_fd = epoll_create1(EPOLL_CLOEXEC)) >= 0);
    FOR_CPU_MS (400) {
        foreground_work();
        alone += wait_briefly();
    }

    pthread_t worker = start_masked_thread(background_work);
    while (!background_done)
        beside_worker += wait_briefly();
    join_thread(worker);

    expect(alone == 0, "%ld waits interrupted while single-threaded", alone);
    expect(beside_worker == 0, "%ld waits interrupted beside the worker", beside_worker);
    return verdict();
}
