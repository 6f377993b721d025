/* Usage: brief_sleepers THREADS MS WAVES
 * In each wave, that many threads sleep once. Prints the sum of the seconds that they slept, and of
 * those from each one's creation until it woke, which include its wait for a core. */
#include "harness/host.h"

enum { MAX_THREADS = 4096, STACK_SIZE = 128 << 10 };

static struct sleeper {
    pthread_t thread;
    double created_ms, slept_ms, woken_ms;
} sleepers[MAX_THREADS];
static long sleep_ms;

static NOINLINE void *sleep_once(void *own)
{
    struct sleeper *sleeper = own;
    double began_ms = clock_ms(CLOCK_MONOTONIC);

    REQUIRE(usleep(sleep_ms * 1000) == 0);
    sleeper->woken_ms = clock_ms(CLOCK_MONOTONIC);
    sleeper->slept_ms = sleeper->woken_ms - began_ms;
    return NULL;
}

int main(int argc, char **argv)
{
    long count = number_argument(argc, argv, 1, 2000);
    double slept_ms = 0, lived_ms = 0;
    pthread_attr_t small;

    sleep_ms = number_argument(argc, argv, 2, 300);
    REQUIRE(count <= MAX_THREADS && pthread_attr_init(&small) == 0);
    REQUIRE(pthread_attr_setstacksize(&small, STACK_SIZE) == 0);
    for (long wave = number_argument(argc, argv, 3, 1); wave > 0; wave--) {
        for (struct sleeper *sleeper = sleepers; sleeper < sleepers + count; sleeper++) {
            sleeper->created_ms = clock_ms(CLOCK_MONOTONIC);
            REQUIRE(pthread_create(&sleeper->thread, &small, sleep_once, sleeper) == 0);
        }
        for (struct sleeper *sleeper = sleepers; sleeper < sleepers + count; sleeper++) {
            join_thread(sleeper->thread);
            slept_ms += sleeper->slept_ms;
            lived_ms += sleeper->woken_ms - sleeper->created_ms;
        }
    }
    printf("%f %f\n", slept_ms / 1e3, lived_ms / 1e3);
    return 0;
}
