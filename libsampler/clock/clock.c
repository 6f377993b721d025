#include "clock/clock.h"

#include "clock/itimer.h"
#include "clock/perf_probe.h"
#include "clock/thread_timer.h"
#include "clock/wall.h"
#include "sigsafe/hash.h"
#include "sigsafe/host_signal.h"
#include "sigsafe/perf_event.h"

enum {
    SHORTEST_TICK_NS = 1000000,
    LONGEST_TICK_NS = 10000000,
    /* A timer that is due several times a tick reads the CPU clock for free, in its overruns. */
    EXPIRIES_PER_TICK = 16,
    /* A thread that ends with more periods than this unsampled did not just fall between ticks. */
    BELIEVABLE_PERIODS = 4,
};

static int64_t kernel_tick_ns(void)
{
    struct sys_time resolution = {0};

    SYS(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    if (resolution.nanoseconds < SHORTEST_TICK_NS)
        return SHORTEST_TICK_NS;
    return resolution.nanoseconds < LONGEST_TICK_NS ? resolution.nanoseconds : LONGEST_TICK_NS;
}

static enum live_clock choose(enum clock_choice choice, bool is_above_tick)
{
    switch (choice) {
    case CHOOSE_ITIMER:
        return LIVE_CLOCK_ITIMER;
    case CHOOSE_WALL:
        return LIVE_CLOCK_WALL;
    case CHOOSE_PERF:
        return LIVE_CLOCK_PERF;
    default:
        return choice == CHOOSE_AUTO && is_above_tick ? LIVE_CLOCK_PERF : LIVE_CLOCK_THREAD;
    }
}

void clock_plan(struct recording *recording, enum clock_choice choice, unsigned frequency)
{
    int64_t period_ns = NS_PER_SECOND / frequency, tick_ns = kernel_tick_ns();
    enum live_clock clock = choose(choice, period_ns < tick_ns);

    recording->had_seccomp_filter = has_seccomp_filter();

    recording->perf_is_refused = false;
    recording->rate_errno = 0;
    recording->rate_limit = LIVE_RATE_UNLIMITED;

    if (clock == LIVE_CLOCK_PERF && recording->had_seccomp_filter && !perf_is_survivable()) {
        clock = LIVE_CLOCK_THREAD;
        recording->rate_limit = LIVE_RATE_PERF_SECCOMP;
    } else if (clock != LIVE_CLOCK_PERF && period_ns < tick_ns) {
        recording->rate_limit = LIVE_RATE_TICK;
    }
    recording->clock = clock;
    recording->period_ns = period_ns;
    recording->tick_ns = tick_ns;
    /* On the wall clock the watcher sets the pace, and the very next tick takes its sample. */
    recording->interval_ns =
        period_ns > tick_ns && clock != LIVE_CLOCK_WALL ? period_ns : tick_ns / EXPIRIES_PER_TICK;
    recording->description.clock = (uint8_t)clock;
    recording->description.frequency = frequency;
    recording->description.tick_ns = (uint32_t)tick_ns;
}

void clock_start(struct recording *recording)
{
    if (recording->clock == LIVE_CLOCK_PERF)
        signal_roles.perf_is_ours = true;
    if (recording->clock == LIVE_CLOCK_ITIMER)
        itimer_start(recording->period_ns);
}

void clock_stop(const struct recording *recording)
{
    if (recording->clock == LIVE_CLOCK_ITIMER)
        itimer_stop();
}

static _Atomic int64_t *pool_of(const struct sampled_thread *thread, struct recording *recording)
{
    return &recording->pools[(hash_add(0, (uintptr_t)thread->is.routine) >> 32) % BALANCE_POOLS];
}

void clock_attach(struct sampled_thread *thread, struct recording *recording)
{
    struct thread_sampling *sampling = &thread->sampling;
    int tid = thread->is.tid;

    *sampling = (struct thread_sampling){.recording = recording};
    sampling->ledger.pool = pool_of(thread, recording);
    sampling->ledger.seen_ns = sys_clock_ns(thread_clock(tid, CPU_CLOCK_EXACT));
    /* A thread that has only just begun has no ticks to speak of. */
    if (sampling->ledger.seen_ns > SHORTEST_TICK_NS) {
        sampling->user_ticks_ns = sys_clock_ns(thread_clock(tid, CPU_CLOCK_USER_TICKS));
        sampling->system_ticks_ns =
            sys_clock_ns(thread_clock(tid, CPU_CLOCK_TICKS)) - sampling->user_ticks_ns;
    }
    thread->is.expiries = 0;
    if (recording->clock != LIVE_CLOCK_ITIMER && sampling->ledger.seen_ns >= 0)
        thread_timer_start(thread);
}

void clock_detach(struct sampled_thread *thread)
{
    struct thread_sampling *sampling = &thread->sampling;
    struct recording *recording = sampling->recording;
    int64_t believable_ns = BELIEVABLE_PERIODS * recording_nominal_ns(recording);
    int64_t cpu_ns = recording->clock == LIVE_CLOCK_WALL
                         ? -1
                         : sys_clock_ns(thread_clock(thread->is.tid, CPU_CLOCK_EXACT));
    bool went_unsampled = (!sampling->has_timer && recording->clock != LIVE_CLOCK_ITIMER) ||
                          cpu_ns - sampling->ledger.seen_ns > believable_ns;

    thread_delete_timer(thread);
    perf_event_stop(thread);
    wall_finish(thread);

    /* Time that no sample could have stood for must not pass to another thread's stack. */
    int64_t balance_ns = ledger_balance(&sampling->ledger, cpu_ns);
    if (balance_ns > (went_unsampled ? 0 : 4 * believable_ns))
        recording_add_unsampled(recording, sampling->context, balance_ns);
    else
        atomic_fetch_add(pool_of(thread, recording), balance_ns);
    sampling->recording = NULL;
}

void clock_settle(struct recording *recording)
{
    int64_t used_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - recording->cpu_at_start;
    int64_t balance_ns = used_ns - recording->charged_ns; /* unknown threads' time too */

    if (recording->clock == LIVE_CLOCK_WALL) {
        balance_ns = 0;
        for (size_t i = 0; i < BALANCE_POOLS; i++)
            balance_ns += recording->pools[i];
    }
    /* Less than this is sampling error, which has as often the other sign. */
    if (balance_ns > 2 * recording_nominal_ns(recording) + used_ns / 64)
        recording_add_unsampled(recording, 0, balance_ns);
}
