#include "clock/itimer.h"

#include "sigsafe/host_signal.h"

#include <sys/time.h>

static void set_interval(long microseconds)
{
    const long seconds = microseconds / 1000000, rest = microseconds % 1000000;
    const long times[] = {seconds, rest, seconds, rest};

    SYS(SYS_setitimer, ITIMER_PROF, times, NULL);
}

void itimer_start(int64_t period_ns)
{
    /* For good: a last signal can still arrive after the timer has stopped. */
    signal_roles.itimer_is_ours = true;
    set_interval((long)(period_ns / 1000));
}

void itimer_stop(void)
{
    set_interval(0);
}
