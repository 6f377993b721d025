/* Splits one second of CPU unevenly over three long-lived threads and 800 that live half a
 * millisecond each. Build: cc -O2 -pthread thread_mix.c Right profile: about 1 s; main_share 10%,
 * light_share 20%, heavy_share 30%, brief_task 40%. */
#include "harness/host.h"

#include <stdatomic.h>

enum { BRIEF_THREADS = 800 };

static atomic_int tasks_done;

static NOINLINE void main_share(void)
{
    BURN_MS(100);
}

static NOINLINE void *light_share(void *unused)
{
    BURN_MS(200);
    return unused;
}

static NOINLINE void *heavy_share(void *unused)
{
    BURN_MS(300);
    return unused;
}

static NOINLINE void *brief_task(void *unused)
{
    BURN_MS(0.5);
    tasks_done++;
    return unused;
}

int main(void)
{
    pthread_t light = start_thread(light_share, NULL);
    pthread_t heavy = start_thread(heavy_share, NULL);

    main_share();
    for (int i = 0; i < BRIEF_THREADS; i++)
        join_thread(start_thread(brief_task, NULL));
    join_thread(light);
    join_thread(heavy);

    expect(tasks_done == BRIEF_THREADS, "%d brief tasks finished", (int)tasks_done);
    return verdict();
}
