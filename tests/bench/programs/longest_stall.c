/* Usage: longest_stall MS
 * Computes for that much elapsed time, on ever new stacks so that a store must keep growing. Prints
 * "ready", and then the longest time in milliseconds for which it made no progress, less its waits
 * for a core. */
#include "harness/host.h"

#include <fcntl.h>

enum { LEVELS = 24, NOTICEABLE_US = 200 };

static NOINLINE void go_left(int levels, uint64_t path);
static NOINLINE void go_right(int levels, uint64_t path);

static inline __attribute__((always_inline)) void go_on(int levels, uint64_t path)
{
    if (levels > 0)
        (path >> levels & 1 ? go_left : go_right)(levels - 1, path);
    else
        SPIN(5000);
    KEEP_FRAME();
}

static void go_left(int levels, uint64_t path)
{
    go_on(levels, path);
}

static void go_right(int levels, uint64_t path)
{
    go_on(levels, path);
}

static double waited_for_core_ms(int schedstat)
{
    char text[100] = "";

    REQUIRE(pread(schedstat, text, sizeof text - 1, 0) > 0);
    return strtod(strchr(text, ' '), NULL) / 1e6;
}

int main(int argc, char **argv)
{
    int schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
    uint64_t path = 1;

    REQUIRE(puts("ready") >= 0 && fflush(stdout) == 0);

    double last_ms = clock_ms(CLOCK_MONOTONIC), waited_ms = waited_for_core_ms(schedstat);
    double end_ms = last_ms + number_argument(argc, argv, 1, 4000), longest_ms = 0;
    while (last_ms < end_ms) {
        path = path * 6364136223846793005u + 1442695040888963407u;
        go_on(LEVELS, path >> 32);

        double gap_ms = clock_ms(CLOCK_MONOTONIC) - last_ms;
        last_ms += gap_ms;
        if (gap_ms > NOTICEABLE_US / 1e3) {
            double wait_ms = waited_for_core_ms(schedstat) - waited_ms;

            waited_ms += wait_ms;
            longest_ms = gap_ms - wait_ms > longest_ms ? gap_ms - wait_ms : longest_ms;
        }
    }
    printf("%.1f\n", longest_ms);
    return 0;
}
