/* Ends endless searches by siglongjmp from a handler that blocks every signal: first on SIGALRM,
 * thousands of times a second, and then on its own SIGPROF.  Build: cc -O2 handler_longjmp.c
 * Right profile: a third each under search_by_alarm, search_by_cpu_limit and print_results. */
#include "harness/host.h"

#include <setjmp.h>
#include <sys/time.h>

enum { SHARE_MS = 200 };

static sigjmp_buf escape;

static void on_timeout(int number)
{
    siglongjmp(escape, number);
}

static NOINLINE void search(int timer, int number, long microseconds)
{
    struct sigaction action = {.sa_handler = on_timeout};
    struct itimerval limit = {.it_value = {0, microseconds}};

    sigfillset(&action.sa_mask);
    REQUIRE(sigaction(number, &action, NULL) == 0);
    if (sigsetjmp(escape, 1) == 0) {
        REQUIRE(setitimer(timer, &limit, NULL) == 0);
        for (;;)
            SPIN(1000);
    }
    expect(!is_blocked(number) && !is_blocked(SIGPROF), "the jump did not restore the mask");
}

static NOINLINE void search_by_alarm(void)
{
    FOR_CPU_MS (SHARE_MS)
        search(ITIMER_REAL, SIGALRM, 170);
}

static NOINLINE void search_by_cpu_limit(void)
{
    FOR_CPU_MS (SHARE_MS)
        search(ITIMER_PROF, SIGPROF, 5000);
}

static NOINLINE void print_results(void)
{
    BURN_MS(SHARE_MS);
}

int main(void)
{
    search_by_alarm();
    search_by_cpu_limit();
    print_results();
    return verdict();
}
