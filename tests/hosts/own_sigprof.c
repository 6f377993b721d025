/* Limits each of three scripts to 250 ms of CPU with its own ITIMER_PROF and SIGPROF handler.
 * Build: cc -O2 own_sigprof.c
 * Right profile: compile_scripts 25%, run_script 75%. */
#include "harness/host.h"

#include <sys/time.h>

enum { SCRIPTS = 3, LIMIT_MS = 250 };

static volatile sig_atomic_t expiries;

static void on_limit(int number)
{
    (void)number;
    expiries++;
}

static NOINLINE void compile_scripts(void)
{
    BURN_MS(250);
}

/* Returns the CPU time that the script used before the limit stopped it. */
static NOINLINE double run_script(void)
{
    struct itimerval limit = {.it_value = {0, LIMIT_MS * 1000}};
    double start = thread_cpu_ms();

    expiries = 0;
    REQUIRE(setitimer(ITIMER_PROF, &limit, NULL) == 0);
    while (!expiries && thread_cpu_ms() - start < 4 * LIMIT_MS)
        SPIN(500000);
    return thread_cpu_ms() - start;
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_limit};

    REQUIRE(sigaction(SIGPROF, &action, NULL) == 0);
    compile_scripts();
    expect(expiries == 0, "%d signals arrived before any limit was set", (int)expiries);

    for (int i = 0; i < SCRIPTS; i++) {
        double used = run_script();
        expect(expiries == 1 && used > LIMIT_MS / 2.0, "script %d got %d signals in %.0f ms", i,
               (int)expiries, used);
    }
    return verdict();
}
