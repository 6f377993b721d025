/* Usage: alarmed_waits MS [on_stack]
 * Works a little, and then waits for an alarm. Each alarm must end its wait. */
#include "harness/host.h"

#include <poll.h>
#include <sys/time.h>

static volatile sig_atomic_t has_rung;

static void on_alarm(int number)
{
    (void)number;
    SPIN(100000); /* so that ticks also fall in here */
    has_rung = 1;
}

int main(int argc, char **argv)
{
    const struct sigaction action = {.sa_handler = on_alarm, .sa_flags = argc > 2 ? SA_ONSTACK : 0};
    long missed = 0;
    sigset_t none;

    sigemptyset(&none);
    mask_one_signal(SIG_BLOCK, SIGALRM);
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
    FOR_CPU_MS (number_argument(argc, argv, 1, 500)) {
        has_rung = 0;
        REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 300}}, NULL) == 0);
        SPIN(100000);
        while (!has_rung)
            missed += ppoll(NULL, 0, &(struct timespec){2, 0}, &none) == 0;
    }
    expect(missed == 0, "%ld alarms did not end their wait", missed);
    return verdict();
}
