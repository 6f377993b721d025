/* Usage: starved CASE
 * Runs on one core, and prints the seconds that its measured threads spent on it and waiting for
 * it, as the kernel counts them. */
#include "harness/host.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { THREADS = 4 };

static long long on_core_ns, waiting_ns;
static int is_over;

static void add_own_times(long long sign)
{
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    char line[100] = "", *rest;

    REQUIRE(file && fgets(line, sizeof line, file));
    __atomic_add_fetch(&on_core_ns, sign * strtoll(line, &rest, 10), __ATOMIC_RELAXED);
    __atomic_add_fetch(&waiting_ns, sign * strtoll(rest, NULL, 10), __ATOMIC_RELAXED);
    fclose(file);
}

NOINLINE static void compute(void)
{
    BURN_MS(150);
}

NOINLINE static void doze(void)
{
    for (int i = 0; i < 1500; i++) {
        SPIN(200000);
        usleep(200);
    }
}

/* It runs too briefly to be preempted, so it waits only after it has been woken. */
NOINLINE static void wake_meekly(void)
{
    REQUIRE(pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0}) == 0);
    for (double end_ms = clock_ms(CLOCK_MONOTONIC) + 1500; clock_ms(CLOCK_MONOTONIC) < end_ms;) {
        usleep(20000);
        SPIN(200000);
    }
}

static void *measured(void *work)
{
    prctl(PR_SET_NAME, "measured");
    add_own_times(-1);
    ((void (*)(void))work)();
    add_own_times(1);
    return NULL;
}

static void *hog(void *unused)
{
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED))
        SPIN(10000);
    return unused;
}

static void run_threads(void *(*beside)(void *), void (*work)(void))
{
    pthread_t threads[THREADS - 1];

    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(beside, (void *)work);
    join_thread(start_thread(measured, (void *)work));
    __atomic_store_n(&is_over, 1, __ATOMIC_RELAXED);
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
}

static void crowded(void)
{
    run_threads(measured, compute);
}

static void woken(void)
{
    run_threads(hog, wake_meekly);
}

static void dozing(void)
{
    join_thread(start_thread(measured, (void *)doze));
}

int main(int argc, char **argv)
{
    static const struct named_case cases[] = {
        {"crowded", crowded}, {"woken", woken}, {"dozing", dozing}};
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(argc == 2 && sched_setaffinity(0, sizeof one, &one) == 0);
    RUN_CASE(cases, argv[1]);
    printf("%f %f\n", on_core_ns / 1e9, waiting_ns / 1e9);
    return 0;
}
