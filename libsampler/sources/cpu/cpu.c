#include "sources/cpu/cpu.h"

#include "base/process.h"
#include "sources/cpu/itimer_clock.h"
#include "sources/cpu/perf_clock.h"
#include "sources/cpu/perf_probe.h"
#include "sources/ticks/sample.h"

static const struct clock thread_timer_clock = {
    .id = LIVE_CLOCK_THREAD,
    .has_thread_timers = true,
    .owes_cpu_time = true,
    .on_tick = tick_take_all_cpu_time,
};

static const struct clock user_timer_clock = {
    .id = LIVE_CLOCK_USER,
    .has_thread_timers = true,
    .owes_cpu_time = true,
    .on_tick = tick_take_all_cpu_time,
};

static struct sampler *const sampler = &samplers[PART_CPU];
static enum live_rate_limit rate_limit;
static int64_t cpu_at_start;

static const struct clock *choose_clock(const struct source_settings *settings)
{
    bool is_above_tick = NS_PER_SECOND / settings->frequency < kernel_tick_ns();
    bool wants_perf =
        settings->clock == CHOOSE_PERF || (settings->clock == CHOOSE_AUTO && is_above_tick);

    rate_limit = is_above_tick && !wants_perf ? LIVE_RATE_TICK : LIVE_RATE_UNLIMITED;
    /* These would pile up in a thread that blocks them, until the kernel sends a fatal SIGIO. */
    if (wants_perf && sampling_signal() >= FIRST_LIBC_SIGNAL && !stand_in_signal()) {
        rate_limit = LIVE_RATE_PERF_SIGNAL;
        return &thread_timer_clock;
    }
    if (wants_perf && (!has_seccomp_filter() || perf_is_survivable()))
        return &perf_clock;
    if (wants_perf)
        rate_limit = LIVE_RATE_PERF_SECCOMP;
    if (settings->clock == CHOOSE_ITIMER)
        return &itimer_clock;
    return settings->clock == CHOOSE_USER ? &user_timer_clock : &thread_timer_clock;
}

static void describe(const struct source_settings *settings)
{
    sampler_describe(sampler, choose_clock(settings), settings);
}

static void start(void)
{
    cpu_at_start = process_cpu_ns();
    perf_clock_reset();
    if (rate_limit != LIVE_RATE_UNLIMITED)
        recording_note_rate_limit(&sampler->recording, rate_limit, 0);
    sampler_start(sampler);
}

static void attach(struct thread *thread)
{
    struct cpu_thread *own = thread_part(thread, PART_CPU);

    own->perf = (struct perf_thread){0};
    sampler_attach(sampler, thread, &own->ticker);
}

static void detach(struct thread *thread)
{
    sampler_detach(thread, thread_part(thread, PART_CPU));
}

/* The process's clock also holds the time of threads that were never registered. */
static void stop(void)
{
    int64_t used_ns = process_cpu_ns() - cpu_at_start;

    sampler_stop(sampler, used_ns - sampler->charged_ns, used_ns);
}

static void set_suspended(bool is_suspended)
{
    sampler_set_running(sampler, !is_suspended);
}

static unsigned sample_count(void)
{
    return sampler->samples;
}

const struct source cpu_source = {
    .recording = &samplers[PART_CPU].recording,
    .describe = describe,
    .start = start,
    .threads = {PART_CPU, attach, detach},
    .stop = stop,
    .set_suspended = set_suspended,
    .sample_count = sample_count,
};
