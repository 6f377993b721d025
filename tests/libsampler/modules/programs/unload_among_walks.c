/* Usage: unload_among_walks THREADS DEPTH
 * Calls dlclose while many threads spin deep in code whose frames must be guessed, so that at any
 * moment one of them is likely to have been preempted in the middle of a walk.
 * Build with -fno-asynchronous-unwind-tables -fno-omit-frame-pointer. */
#include "harness/host.h"

#include <dlfcn.h>

enum { UNLOADS = 3, WARM_UP_MS_EACH = 12 };

static pthread_barrier_t all_started;
static long depth;

static NOINLINE void descend(long levels)
{
    if (levels > 0) {
        descend(levels - 1);
    } else {
        pthread_barrier_wait(&all_started);
        for (;;)
            KEEP_FRAME();
    }
    KEEP_FRAME();
}

static void *spin_deep_down(void *unused)
{
    descend(depth);
    return unused;
}

int main(int argc, char **argv)
{
    long threads = number_argument(argc, argv, 1, 200);
    void *handles[UNLOADS];

    depth = number_argument(argc, argv, 2, 60);
    for (int i = 0; i < UNLOADS; i++)
        REQUIRE((handles[i] = dlopen("libm.so.6", RTLD_NOW)) != NULL);
    REQUIRE(pthread_barrier_init(&all_started, NULL, threads + 1) == 0);
    for (long i = 0; i < threads; i++)
        start_thread(spin_deep_down, NULL);
    pthread_barrier_wait(&all_started);
    while (clock_ms(CLOCK_PROCESS_CPUTIME_ID) < threads * WARM_UP_MS_EACH)
        usleep(10000);
    for (int i = 0; i < UNLOADS; i++)
        expect(dlclose(handles[i]) == 0, "dlclose failed");

    int status = verdict();
    fflush(stdout);
    _exit(status);
}
