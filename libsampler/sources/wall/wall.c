#include "sources/wall/wall.h"

#include "base/hash.h"
#include "base/process.h"
#include "sources/ticks/sample.h"
#include "sources/wall/held_locks.h"
#include "sources/wall/visit.h"
#include "threads/watcher.h"

enum {
    /* With more threads than this, long sleepers are visited in turns. */
    VISITS_PER_ROUND = 32,
    /* A sleeper is skipped for at most this part of its sleep so far. */
    SLEEP_PER_SKIP = 2,
    DOUBTS_PER_ROUND = 8,
    REFRESH_PERIOD_NS = 100000000,
};

/* The watcher's own. */
struct rounds {
    struct wall_round current;
    int64_t refresh_ns;
    uint32_t number;
    uint32_t thread_count;
};

static struct sampler *const sampler = &samplers[PART_WALL];
static struct rounds rounds;
static int64_t cpu_at_start;

/* By slot, so that skipping a thread touches none of its pages. 0 while it is not asleep. */
static _Atomic uint16_t idle_rounds[MAX_THREADS];

/* The watcher says what is owed. */
static void on_tick(struct tick *tick)
{
    tick_elapsed_cpu_ns(tick);
    if (tick_is_skipped(tick))
        return;

    struct tick_place place = tick_locate(tick);
    int64_t weight_ns = ledger_take_all(&tick->ticker->ledger, 0);
    struct wait_labels labels;

    if (weight_ns <= 0)
        return;
    labels.length = 0;
    held_locks_label(tick->thread, NEW_STACK, &labels);
    tick->labels = labels.length ? &labels : NULL;
    tick_take_sample(tick, &place, weight_ns, sampler->tick_ns);
    tick->labels = NULL;
    wall_thread_of(tick->thread)->last_tally = tick->tally;
    wall_thread_of(tick->thread)->last_tally_serial = tick->ticker->context.serial;
}

static const struct clock wall_clock = {
    .id = LIVE_CLOCK_WALL,
    .has_thread_timers = true,
    .on_tick = on_tick,
};

static bool is_due(unsigned slot)
{
    uint32_t stride = rounds.thread_count / VISITS_PER_ROUND;
    uint32_t allowed = idle_rounds[slot] / SLEEP_PER_SKIP;

    if (idle_rounds[slot] && idle_rounds[slot] < UINT16_MAX)
        idle_rounds[slot]++;
    stride = stride < allowed ? stride : allowed;
    return stride <= 1 || (rounds.number + slot) % stride == 0;
}

/* A steady beat would meet periodic work at the same point every time. */
static int64_t jittered(int64_t period_ns, int64_t now_ns)
{
    int64_t thousandths = 600 + (int64_t)((hash_add(0, (uint64_t)now_ns) >> 32) % 801);

    return period_ns * thousandths / 1000;
}

static int64_t visit_threads(int64_t now_ns)
{
    struct thread_cursor cursor = {0};
    uint32_t count = 0;

    rounds.current.since_last_ns = now_ns - rounds.current.now_ns;
    rounds.current.now_ns = now_ns;
    rounds.current.doubts_left = DOUBTS_PER_ROUND;
    for (struct thread *thread; (thread = threads_next(&cursor)); count++) {
        if (!is_due(cursor.next_slot - 1))
            continue;
        /* Claims are brief, and giving up would favour the time between samples. */
        thread_claim(thread);
        if (thread_is_attached(thread, PART_WALL)) {
            enum visit_outcome outcome = visit(thread, &rounds.current);

            if (outcome != STILL_BLOCKED)
                idle_rounds[thread->slot] = outcome == NEWLY_BLOCKED;
        }
        thread_release(thread);
        if (rounds.current.overdue)
            idle_rounds[rounds.current.overdue->slot] = 0;
        rounds.current.overdue = NULL;
    }
    rounds.thread_count = count;
    rounds.number++;
    if (now_ns >= rounds.refresh_ns) {
        sampler_refresh(sampler);
        rounds.refresh_ns = now_ns + REFRESH_PERIOD_NS;
    }
    return jittered(sampler->period_ns, now_ns);
}

static void describe(const struct source_settings *settings)
{
    sampler_describe(sampler, &wall_clock, settings);
}

static void start(void)
{
    cpu_at_start = process_cpu_ns();
    take_unvisited_ns(); /* a parent's */
    sampler_start(sampler);
    if (sampler->period_ns < sampler->tick_ns)
        recording_note_rate_limit(&sampler->recording, LIVE_RATE_TICK, 0);
    watcher_set_duty(DUTY_WALL, visit_threads);
}

static void attach(struct thread *thread)
{
    idle_rounds[thread->slot] = 0;
    visits_begin(sampler, thread);
}

static void stop(void)
{
    int64_t unaccounted_ns = take_unvisited_ns();

    watcher_set_duty(DUTY_WALL, NULL);
    for (size_t i = 0; i < BALANCE_POOLS; i++)
        unaccounted_ns += sampler->pools[i];
    sampler_stop(sampler, unaccounted_ns, process_cpu_ns() - cpu_at_start);
}

/* The watcher ends with the program, and timers are each thread's own. */
static void set_suspended(bool is_suspended)
{
    (void)is_suspended;
}

static unsigned sample_count(void)
{
    return sampler->samples;
}

const struct source wall_source = {
    .recording = &samplers[PART_WALL].recording,
    .describe = describe,
    .start = start,
    .threads = {PART_WALL, attach, visits_end},
    .stop = stop,
    .set_suspended = set_suspended,
    .sample_count = sample_count,
};
