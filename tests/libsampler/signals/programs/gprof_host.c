/* Build with -pg, so that the C library takes SIGPROF and ITIMER_PROF by calls of its own.
 * Right profile: 1 s in work. gprof should give the seconds that this writes to the file `ticked`.
 */
#include "harness/host.h"

NOINLINE void work(void)
{
    BURN_MS(1000);
}

/* ITIMER_PROF counts whole ticks, of which a thread that shares a core meets more or fewer. */
static double ticked_seconds(void)
{
    const clockid_t own_profiling_clock = -8;

    return clock_ms(own_profiling_clock) / 1e3;
}

int main(void)
{
    FILE *ticked = fopen("ticked", "w");
    double start = ticked_seconds();

    work();
    REQUIRE(ticked && fprintf(ticked, "%f", ticked_seconds() - start) > 0 && fclose(ticked) == 0);
    return verdict();
}
