/* Usage: idle_threads THREADS WORK_MS SECONDS
 * Each thread works and then sleeps. Prints the resident bytes once all sleep, and the CPU seconds
 * that the process uses in the next SECONDS. */
#include "harness/host.h"

#include <semaphore.h>

static sem_t worked;
static long work_ms;

static void *work_then_sleep(void *unused)
{
    BURN_MS(work_ms);
    sem_post(&worked);
    for (;;)
        pause();
    return unused;
}

int main(int argc, char **argv)
{
    long threads = number_argument(argc, argv, 1, 1), seconds = number_argument(argc, argv, 3, 0);

    work_ms = number_argument(argc, argv, 2, 0);
    REQUIRE(sem_init(&worked, 0, 0) == 0);
    for (long i = 0; i < threads; i++)
        start_thread(work_then_sleep, NULL);
    for (long i = 0; i < threads; i++)
        while (sem_wait(&worked) != 0)
            continue;
    usleep(200000);

    long resident = resident_bytes();
    clock_t start = clock();
    sleep(seconds);
    printf("%ld %f\n", resident, (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
