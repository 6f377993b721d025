/* A program that is slow because it waits. A CPU profile sees only `compute`; a wall-clock
 * profile shows that most of the time goes to `wait_for_reply`.
 *
 *     cc -O2 -g -o wall_clock wall_clock.c
 *     env CPUPROFILE=out.prof CPUPROFILE_REALTIME=1 LD_PRELOAD=libsampler.so ./wall_clock
 *     symprof --cum out.prof
 */
#include <err.h>
#include <poll.h>
#include <stdio.h>

#include "primes.h"

enum { REQUESTS = 5, REPLY_MS = 200 };

static void wait_for_reply(void)
{
    if (poll(NULL, 0, REPLY_MS) != 0)
        err(1, "poll");
}

static int compute(int request)
{
    return count_primes(400000 + request);
}

int main(void)
{
    int total = 0;
    for (int request = 0; request < REQUESTS; request++) {
        wait_for_reply();
        total += compute(request);
    }
    printf("%d\n", total);
    return 0;
}
