/* Works in `first`, sleeps, and has a child work in `second`. It prints the date in the middle of
 * the sleep, in milliseconds. With an argument, it is then killed. */
#include "harness/host.h"

enum { PHASE_MS = 300, NAP_US = 200000 };

static NOINLINE void first(void)
{
    BURN_MS(PHASE_MS);
}

static NOINLINE void second(void)
{
    BURN_MS(PHASE_MS);
}

int main(int argc, char **argv)
{
    (void)argv;
    first();
    usleep(NAP_US);
    printf("%f\n", clock_ms(CLOCK_REALTIME));
    fflush(stdout);
    usleep(NAP_US);
    join_child(start_child(second));
    if (argc > 1)
        raise(SIGKILL);
    return 0;
}
