/* Build with -pg, so that the C library takes SIGPROF and ITIMER_PROF by calls of its own.
 * Right profile, and gprof's: 1 s in work. */
#include "harness/host.h"

NOINLINE void work(void)
{
    BURN_MS(1000);
}

int main(void)
{
    work();
    return verdict();
}
