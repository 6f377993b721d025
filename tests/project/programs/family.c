/* Spins in itself, in a forked child and in an executed one. Each prints what the host can see of
 * a profiler: the variable, and whether ITIMER_PROF is armed. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/spin.h"

int main(int argc, char **argv)
{
    if (argc == 1 && fork() != 0 && fork() == 0) {
        execl(argv[0], argv[0], "executed", (char *)NULL);
        return 1;
    }
    spin();
    int status = 0;
    while (status == 0 && wait(&status) > 0) {
    }
    struct itimerval timer;
    getitimer(ITIMER_PROF, &timer);
    printf("%s %s\n", getenv("CPUPROFILE"), timerisset(&timer.it_interval) ? "armed" : "idle");
    return status != 0;
}
