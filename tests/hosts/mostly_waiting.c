/* Waits more than it works, and has no signal handlers, so no wait may end early.
 * Build: cc -O2 -pthread mostly_waiting.c   (also try -O0, where frames are found through rbp)
 * Right wall-clock profile: await_reply 0.6 s, back_off 0.3 s, handle_reply 0.3 s or more;
 * idle_worker 1.2 s or more. */
#include "harness/host.h"

#include <poll.h>

static int wakeup[2];

static NOINLINE void await_reply(void)
{
    expect(poll(NULL, 0, 200) == 0, "poll was interrupted");
}

static NOINLINE void back_off(void)
{
    struct timespec pause = {0, 100000000};

    expect(nanosleep(&pause, NULL) == 0, "nanosleep was interrupted");
}

static NOINLINE void handle_reply(void)
{
    BURN_MS(100);
}

static NOINLINE void *idle_worker(void *unused)
{
    struct pollfd watch = {.fd = wakeup[0], .events = POLLIN};

    expect(poll(&watch, 1, 60000) == 1, "the worker was woken early");
    return unused;
}

int main(void)
{
    REQUIRE(pipe(wakeup) == 0);
    pthread_t worker = start_thread(idle_worker, NULL);

    for (int round = 0; round < 3; round++) {
        await_reply();
        back_off();
        handle_reply();
    }
    REQUIRE(write(wakeup[1], "x", 1) == 1);
    join_thread(worker);
    return verdict();
}
