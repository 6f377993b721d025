/* Usage: metronome PERIOD_MS WORK_MS BEATS
 * Works at the start of each period, and sleeps until the next, without drifting.
 * Prints the seconds for which it was awake, waiting for a core included. */
#include "harness/host.h"

#include <sys/param.h>

static NOINLINE void work(long milliseconds)
{
    FOR_CPU_MS (milliseconds)
        SPIN(5000);
}

int main(int argc, char **argv)
{
    const long ns_per_second = 1000000000;
    long period_ns = number_argument(argc, argv, 1, 10) * 1000000;
    double awake_ms = 0, rested_ms = 0;
    struct timespec due;

    clock_gettime(CLOCK_MONOTONIC, &due);
    for (long beats = number_argument(argc, argv, 3, 100); beats > 0; beats--) {
        work(number_argument(argc, argv, 2, 3));
        awake_ms +=
            clock_ms(CLOCK_MONOTONIC) - MAX(due.tv_sec * 1e3 + due.tv_nsec / 1e6, rested_ms);
        rested_ms = clock_ms(CLOCK_MONOTONIC);
        due.tv_sec += (due.tv_nsec + period_ns) / ns_per_second;
        due.tv_nsec = (due.tv_nsec + period_ns) % ns_per_second;
        REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == 0);
    }
    printf("%f\n", awake_ms / 1e3);
    return 0;
}
