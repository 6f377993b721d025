#include "sources/ticks/sampler.h"

#include "base/hash.h"
#include "format/live_header.h"
#include "sources/charge.h"
#include "sources/ticks/timer.h"

#include <errno.h>

enum {
    SHORTEST_TICK_NS = 1000000,
    LONGEST_TICK_NS = 10000000,
    /* A timer that is due several times a tick reads the CPU clock for free, in its overruns. */
    EXPIRIES_PER_TICK = 16,
    /* A thread that ends with more periods than this unsampled did not just fall between ticks. */
    BELIEVABLE_PERIODS = 4,
};

struct sampler samplers[TICKING_PARTS];

int64_t kernel_tick_ns(void)
{
    struct sys_time resolution = {0};

    SYS(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    if (resolution.nanoseconds < SHORTEST_TICK_NS)
        return SHORTEST_TICK_NS;
    return resolution.nanoseconds < LONGEST_TICK_NS ? resolution.nanoseconds : LONGEST_TICK_NS;
}

void sampler_describe(struct sampler *sampler, const struct clock *clock,
                      const struct source_settings *settings)
{
    struct live_header *description = &sampler->recording.description;
    enum timer_delivery delivery = timer_delivery();

    sampler->clock = clock;
    sampler->on_tick = clock->on_tick;
    sampler->filter = settings->filter;
    sampler->filter_argument = settings->filter_argument;
    sampler->unwinder = settings->unwinder;
    sampler->libunwind = settings->libunwind;
    sampler->period_ns = NS_PER_SECOND / settings->frequency;
    sampler->tick_ns = kernel_tick_ns();
    /* Where something else says what is owed, the very next tick must take it. */
    sampler->interval_ns = sampler->period_ns > sampler->tick_ns && clock->owes_cpu_time
                               ? sampler->period_ns
                               : sampler->tick_ns / EXPIRIES_PER_TICK;
    sampler->ticks_wake_waiters = delivery == DELIVERED_AT_ANY_TIME;
    sampler->why_user_time = 0;
    if (clock->has_thread_timers && settings->clock == CHOOSE_USER)
        sampler->why_user_time = LIVE_USER_TIME_CHOSEN;
    else if (clock->has_thread_timers && delivery != DELIVERED_IN_USER_MODE)
        sampler->why_user_time = LIVE_TIMERS_INTERRUPT;

    description->flags |= settings->filter ? LIVE_FLAG_FILTERED : 0;
    description->unwinder = (uint8_t)settings->unwinder;
    description->clock = (uint8_t)clock->id;
    description->frequency = settings->frequency;
    description->tick_ns = (uint32_t)sampler->tick_ns;
    live_header_measure_time(description);
}

void sampler_set_running(struct sampler *sampler, bool is_running)
{
    if (sampler->clock->set_running)
        sampler->clock->set_running(sampler, is_running);
}

void sampler_start(struct sampler *sampler)
{
    sampler->samples = 0;
    sampler->charged_ns = 0;
    sampler->threads_refused_before = threads_refused();
    for (size_t i = 0; i < BALANCE_POOLS; i++)
        sampler->pools[i] = 0;
    if (sampler->why_user_time)
        recording_note_condition(&sampler->recording, sampler->why_user_time);
    sampler_set_running(sampler, true);
}

RARE_PATH void sampler_refresh(struct sampler *sampler)
{
    if (threads_refused() != sampler->threads_refused_before)
        sampler->recording.troubles.timer_errno = ENOMEM;
    recording_refresh(&sampler->recording);
}

size_t pool_of(const struct thread *thread)
{
    return (hash_add(0, (uintptr_t)thread->start.routine) >> 32) % BALANCE_POOLS;
}

void sampler_attach(struct sampler *sampler, struct thread *thread, struct ticker *ticker)
{
    *ticker = (struct ticker){
        .sampler = sampler,
        .ledger = {.pool = &sampler->pools[pool_of(thread)],
                   .seen_ns = sys_clock_ns(thread_clock(thread->tid, CPU_CLOCK_EXACT))},
        .context = ticker->context,
        .event_descriptor = ticker->event_descriptor,
    };
    /* A thread that has only just begun has no ticks to speak of. */
    if (ticker->ledger.seen_ns > SHORTEST_TICK_NS)
        ticker_count_ticks(ticker, thread->tid);
    if (sampler->clock->has_thread_timers && ticker->ledger.seen_ns >= 0)
        timer_start(thread, ticker);
}

void ticker_silence(struct ticker *ticker)
{
    timer_stop(ticker);
    if (ticker->sampler->clock->silence)
        ticker->sampler->clock->silence(ticker);
}

static bool charge_unseen(struct sampler *sampler, struct charge charge,
                          enum live_pseudo_frame reason, enum patience patience)
{
    live_frame frame = LIVE_PSEUDO | reason;

    charge.frames = &frame;
    charge.depth = 1;
    charge.mode = reason == LIVE_IN_KERNEL ? LIVE_MODE_KERNEL : LIVE_MODE_UNKNOWN;
    if (!charge_time(&sampler->recording, &charge, patience))
        return false;
    sampler->charged_ns += charge.nanoseconds;
    return true;
}

RARE_PATH bool ticker_charge_unseen(struct thread *thread, struct ticker *ticker,
                                    enum live_pseudo_frame reason, int64_t nanoseconds,
                                    enum patience patience)
{
    struct charge charge = {.thread = ticker->context.name[0] ? thread : NULL,
                            .context = &ticker->context,
                            .nanoseconds = nanoseconds,
                            .spans = ticker->spans};

    return charge_unseen(ticker->sampler, charge, reason, patience);
}

/* What a thread whose timer counts user time has spent in the kernel since its last sample. A brief
 * thread that met one tick there stands for those that met none. */
static int64_t last_kernel_ns(struct thread *thread, struct ticker *ticker, int64_t balance_ns)
{
    struct tick_counts counts = ticker_count_ticks(ticker, thread->tid);
    int64_t share_ns = kernel_share_of(balance_ns, counts), tick_ns = ticker->sampler->tick_ns;

    if (counts.system_ns <= 0 || ticker->sampler->filter)
        return 0;
    return share_ns > tick_ns || !ticker->sampler->clock->owes_cpu_time ? share_ns : tick_ns;
}

void sampler_detach(struct thread *thread, struct ticker *ticker)
{
    struct sampler *sampler = ticker->sampler;
    const struct clock *clock = sampler->clock;
    int64_t believable_ns = BELIEVABLE_PERIODS * sampler_nominal_ns(sampler);
    int64_t cpu_ns =
        clock->owes_cpu_time ? sys_clock_ns(thread_clock(thread->tid, CPU_CLOCK_EXACT)) : -1;
    int64_t balance_ns = ledger_balance(&ticker->ledger, cpu_ns);
    int64_t kernel_ns = ticker->counts_user_time ? last_kernel_ns(thread, ticker, balance_ns) : 0;
    bool went_unsampled = (!ticker->has_timer && clock->has_thread_timers) ||
                          cpu_ns - ticker->ledger.seen_ns - kernel_ns > believable_ns;

    ticker_silence(ticker);
    if (kernel_ns > 0 &&
        ticker_charge_unseen(thread, ticker, LIVE_IN_KERNEL, kernel_ns, WAITING_IF_NEED_BE))
        balance_ns -= kernel_ns;
    /* Time that no sample could have stood for must not pass to another thread's stack. */
    if (balance_ns <= (went_unsampled ? 0 : 4 * believable_ns)) {
        atomic_fetch_add(&sampler->pools[pool_of(thread)], balance_ns);
        return;
    }
    if (handler_is_gone())
        recording_note_condition(&sampler->recording, LIVE_HANDLER_REPLACED);
    else if (thread->predates_signal)
        recording_note_condition(&sampler->recording, LIVE_SIGNAL_MOVED);
    ticker_charge_unseen(thread, ticker, LIVE_NOT_SAMPLED, balance_ns, WAITING_IF_NEED_BE);
}

void sampler_stop(struct sampler *sampler, int64_t unaccounted_ns, int64_t total_ns)
{
    sampler_set_running(sampler, false);
    /* Less than this is sampling error, which has as often the other sign. */
    if (unaccounted_ns > 2 * sampler_nominal_ns(sampler) + total_ns / 64)
        charge_unseen(sampler, (struct charge){.nanoseconds = unaccounted_ns, .is_undated = true},
                      LIVE_NOT_SAMPLED, WAITING_IF_NEED_BE);
    sampler_refresh(sampler);
}
