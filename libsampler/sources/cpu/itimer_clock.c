#include "sources/cpu/itimer_clock.h"

#include "sources/ticks/handler.h"
#include "sources/ticks/sample.h"

#include <sys/time.h>

static void set_running(struct sampler *sampler, bool is_running)
{
    const long microseconds = is_running ? (long)(sampler->period_ns / 1000) : 0;
    const long seconds = microseconds / 1000000, rest = microseconds % 1000000;
    const long times[] = {seconds, rest, seconds, rest};

    handler_expect(FROM_ITIMER, PART_CPU);
    SYS(SYS_setitimer, ITIMER_PROF, times, NULL);
}

const struct clock itimer_clock = {
    .id = LIVE_CLOCK_ITIMER,
    .owes_cpu_time = true,
    .on_tick = tick_take_all_cpu_time,
    .set_running = set_running,
};
