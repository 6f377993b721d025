/* Calls exit from a worker while other threads still spin and start threads, and works on in an
 * exit handler.  Build: cc -O2 -pthread exit_while_busy.c
 * Right profile: finish_job 0.2 s, save_state 0.1 s; the rest in spin_forever and main. */
#include "harness/host.h"

static NOINLINE void save_state(void)
{
    BURN_MS(100);
}

static NOINLINE void *spin_forever(void *unused)
{
    for (;;)
        SPIN(1000);
    return unused;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static NOINLINE void finish_job(void)
{
    BURN_MS(200);
}

static void *finish_and_exit(void *unused)
{
    (void)unused;
    finish_job();
    exit(verdict());
}

int main(void)
{
    REQUIRE(atexit(save_state) == 0);
    start_thread(spin_forever, NULL);
    start_thread(finish_and_exit, NULL);
    for (;;) {
        join_thread(start_thread(do_nothing, NULL));
        usleep(200);
    }
}
