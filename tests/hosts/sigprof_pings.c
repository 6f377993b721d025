/* Sends SIGPROF to a busy thread, one at a time, as the samplers of language runtimes do. None may
 * be lost by merging with someone else's.  Build: cc -O2 -pthread sigprof_pings.c
 * Right profile: answer_pings 0.4 s; the rest in main. */
#include "harness/host.h"

#include <semaphore.h>
#include <stdatomic.h>

static sem_t answered;
static atomic_int worked, finished;

static void on_ping(int number)
{
    (void)number;
    sem_post(&answered);
}

static NOINLINE void answer_pings(void)
{
    BURN_MS(400);
}

static void *serve(void *unused)
{
    answer_pings();
    worked = 1;
    while (!finished)
        usleep(1000);
    return unused;
}

int main(void)
{
    struct timespec deadline;

    REQUIRE(sem_init(&answered, 0, 0) == 0);
    signal(SIGPROF, on_ping);
    pthread_t server = start_thread(serve, NULL);
    while (!worked && !broken_invariants) {
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += 5;
        REQUIRE(pthread_kill(server, SIGPROF) == 0);
        expect(sem_timedwait(&answered, &deadline) == 0, "a signal was lost");
    }
    finished = 1;
    join_thread(server);
    return verdict();
}
