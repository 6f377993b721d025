/* Profiles one phase of a program through the API: `solve` is in the profile, `warm_up` is not.
 *
 *     cc -O2 -g -o start_stop start_stop.c $(pkg-config --cflags --libs libsampler)
 *     ./start_stop
 *     symprof solve.prof
 */
#include <err.h>
#include <sampler.h>
#include <stdio.h>

#include "primes.h"

static void warm_up(void)
{
    printf("%d primes below one million\n", count_primes(1000000));
}

static void solve(void)
{
    printf("%d primes below three million\n", count_primes(3000000));
}

int main(void)
{
    warm_up();
    if (!ProfilerStart("solve.prof"))
        errx(1, "cannot start the profiler");
    solve();
    ProfilerStop();
    return 0;
}
