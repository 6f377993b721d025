/* Works in a timer's SIGEV_THREAD callback: on a thread that the C library makes for itself, with
 * every signal blocked.  Build: cc -O2 -pthread libc_threads.c
 * Right profile: 0.5 s in all; set_up 0.2 s; the rest in on_timer, or else marked as lost. */
#include "harness/host.h"

#include <semaphore.h>

static sem_t finished;

static NOINLINE void on_timer(union sigval unused)
{
    (void)unused;
    BURN_MS(300);
    sem_post(&finished);
}

static NOINLINE void set_up(void)
{
    BURN_MS(200);
}

int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    struct itimerspec soon = {.it_value = {0, 1000000}};
    timer_t timer;

    set_up();
    REQUIRE(sem_init(&finished, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &soon, NULL) == 0);
    expect(sem_wait(&finished) == 0, "sem_wait was interrupted");
    return verdict();
}
