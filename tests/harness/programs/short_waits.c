/* Usage: short_waits MS
 * Works a little and waits a little, for that much CPU time. It has no signal handlers, so no wait
 * may end early. */
#include "harness/host.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>

enum { WAIT_US = 50, WAIT_NS = WAIT_US * 1000 };

static int poller;
static sem_t never_posted;

static int by_nanosleep(void)
{
    return nanosleep(&(struct timespec){0, WAIT_NS}, NULL);
}

static int by_poll(void)
{
#ifdef BY_RAW_CALL
    return (int)syscall(SYS_ppoll, NULL, 0, &(struct timespec){0, 20L * WAIT_NS}, NULL, 0);
#else
    return poll(NULL, 0, 1);
#endif
}

static int by_select(void)
{
    return select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_US});
}

static int by_epoll(void)
{
    return epoll_wait(poller, &(struct epoll_event){0}, 1, 1);
}

static int by_sigtimedwait(void)
{
    sigset_t none;

    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &(struct timespec){0, WAIT_NS});
}

static int by_semaphore(void)
{
    struct timespec end;

    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + WAIT_NS) / 1000000000;
    end.tv_nsec = (end.tv_nsec + WAIT_NS) % 1000000000;
    return sem_timedwait(&never_posted, &end);
}

static struct {
    const char *name;
    int (*wait)(void);
    long interrupted;
} waits[] = {
    {"nanosleep", by_nanosleep, 0},
    {"poll", by_poll, 0},
    {"select", by_select, 0},
    {"epoll_wait", by_epoll, 0},
    {"sigtimedwait", by_sigtimedwait, 0},
    {"sem_timedwait", by_semaphore, 0},
};

static NOINLINE void work(void)
{
    SPIN(100000);
}

int main(int argc, char **argv)
{
    long rounds = 0;

    REQUIRE((poller = epoll_create1(0)) >= 0 && sem_init(&never_posted, 0, 0) == 0);
    FOR_CPU_MS (number_argument(argc, argv, 1, 500)) {
        for (size_t i = 0; i < COUNT(waits); i++) {
            work();
            waits[i].interrupted += waits[i].wait() < 0 && errno == EINTR;
        }
        rounds++;
    }
    for (size_t i = 0; i < COUNT(waits); i++)
        expect(waits[i].interrupted == 0, "%ld of %ld calls of %s ended with EINTR",
               waits[i].interrupted, rounds, waits[i].name);
    return verdict();
}
