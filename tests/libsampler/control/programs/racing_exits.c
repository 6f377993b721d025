/* Usage: racing_exits _exit|stop
 * main returns while another thread is writing the profile, in _exit(7) or ProfilerStop. */
#include "harness/host.h"

#include <dlfcn.h>
#include <stdatomic.h>

static atomic_int is_ending;
static int (*is_profiling)(void);
static void (*stop)(void);

/* Many different stacks make the profile slow to write. */
static NOINLINE void wander(int depth, unsigned long path)
{
    path = path * 2862933555777941757UL + 3;
    if (depth == 0) {
        SPIN(20000);
    } else if (path >> (8 * sizeof path - 1)) {
        wander(depth - 1, path);
        KEEP_FRAME();
    } else {
        wander(depth - 1, ~path);
        SPIN(1);
    }
}

static void *work_and_end(void *way)
{
    unsigned long path = 0;

    FOR_CPU_MS (300)
        wander(400, path++);
    is_ending = 1;
    if (strcmp(way, "_exit") == 0)
        _exit(7);
    stop();
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && (stop = dlsym(RTLD_DEFAULT, "ProfilerStop")));
    REQUIRE((is_profiling = dlsym(RTLD_DEFAULT, "ProfilingIsEnabledForAllThreads")));
    start_thread(work_and_end, argv[1]);
    while (!is_ending)
        usleep(100);
    while (is_profiling())
        usleep(20);
    return 0;
}
