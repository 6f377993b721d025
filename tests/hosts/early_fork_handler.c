/* Restarts a background thread from a fork handler, which is registered before any library's
 * constructor has run.  Build: cc -O2 -pthread early_fork_handler.c
 * Right profile, over three children: foreground_work 0.15 s, background_work 0.15 s. */
#include "harness/host.h"

#include <stdatomic.h>

enum { CHILDREN = 3, SLICE_MS = 50 };

static pthread_t background;
static atomic_int background_runs, foreground_runs;

static NOINLINE void *background_work(void *unused)
{
    background_runs++;
    BURN_MS(SLICE_MS);
    return unused;
}

static NOINLINE void *foreground_work(void *unused)
{
    foreground_runs++;
    BURN_MS(SLICE_MS);
    return unused;
}

static void restart_background(void)
{
    background = start_thread(background_work, NULL);
}

static void register_handler(void)
{
    pthread_atfork(NULL, NULL, restart_background);
}

__attribute__((section(".preinit_array"), used)) static void (*early)(void) = register_handler;

static void be_child(void)
{
    join_thread(start_thread(foreground_work, NULL));
    join_thread(background);
    expect(background_runs == 1 && foreground_runs == 1, "the threads ran %d and %d times",
           (int)background_runs, (int)foreground_runs);
}

int main(void)
{
    for (int i = 0; i < CHILDREN; i++)
        join_child(start_child(be_child));
    return verdict();
}
