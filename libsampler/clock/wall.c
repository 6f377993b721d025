#include "clock/wall.h"

#include "format/text.h"
#include "sigsafe/walk.h"

enum {
    /* With more threads than this, long sleepers are visited in turns. */
    VISITS_PER_ROUND = 32,
    /* A sleeper is skipped for at most this part of its sleep so far. */
    SLEEP_PER_SKIP = 2,
};

/* By slot, so that skipping a thread touches none of its pages. 0 while it is not asleep. */
static _Atomic uint16_t idle_rounds[MAX_THREADS];

static long read_task_file(int tid, const char *name, char *content, size_t capacity)
{
    char buffer[48];
    struct text path = text_in(buffer, sizeof buffer);

    text_add(&path, "/proc/self/task/");
    text_add_number(&path, (uint64_t)tid, 10);
    text_add(&path, name);
    return sys_read_text(buffer, content, capacity);
}

enum thread_state { STATE_IS_RUNNING, STATE_IS_BLOCKED, STATE_IS_HIDDEN };

/* The file says "running", or gives any system call's six arguments, and then SP and PC. */
static enum thread_state find_state(int tid, struct blocked_registers *registers)
{
    uintptr_t numbers[8];
    size_t count = 0;
    char line[256];

    if (read_task_file(tid, "/syscall", line, sizeof line) <= 0)
        return STATE_IS_HIDDEN;
    for (const char *at = line; *at && count < 8;) {
        if (*at++ == 'x')
            numbers[count++] = (uintptr_t)text_take_number(&at, 16);
    }
    if (count >= 2)
        *registers = (struct blocked_registers){numbers[count - 1], numbers[count - 2],
                                                count > 2 ? numbers[0] : 0};
    return line[0] == 'r' ? STATE_IS_RUNNING : STATE_IS_BLOCKED;
}

/* A process that has changed its user may no longer read its own syscall file. */
static bool is_running_by_stat(int tid)
{
    char line[64];
    long at = read_task_file(tid, "/stat", line, sizeof line);

    while (at > 0 && line[at] != ')')
        at--;
    return at > 0 && line[at + 1] && line[at + 2] == 'R';
}

static void update_context(struct sampled_thread *thread)
{
    char name[LIVE_NAME_SIZE + 1] = {0};
    long length = read_task_file(thread->is.tid, "/comm", name, sizeof name);

    if (length > 0)
        name[length - 1] = '\0';
    thread_update_context(thread, name);
}

static size_t walk_sleeper(struct sampled_thread *thread, struct wall_round *round,
                           struct blocked_registers at, bool *is_final)
{
    struct walk walk;

    walk_begin(&walk, thread->frames, TRACE_WALK_LIMIT, &thread->is.stack);
    trace_finish(&walk.trace, at.pc ? walk_blocked(&walk, at, &round->copy) : WALK_BAD_STACK);
    *is_final = walk.hold != HOLD_REFUSED;
    return walk.trace.depth;
}

enum sighting { SEEN_RUNNING, SEEN_BLOCKED, SEEN_WAKING };

static enum sighting look_at(struct sampled_thread *thread, struct wall_round *round)
{
    struct thread_sampling *sampling = &thread->sampling;
    clockid_t clock = thread_clock(thread->is.tid, CPU_CLOCK_EXACT);
    struct blocked_registers at = {0};

    sampling->wall.cpu_ns = sys_clock_ns(clock);

    enum thread_state state = find_state(thread->is.tid, &at);
    if (state == STATE_IS_RUNNING ||
        (state == STATE_IS_HIDDEN && is_running_by_stat(thread->is.tid)))
        return SEEN_RUNNING;

    bool is_final;
    size_t depth = walk_sleeper(thread, round, at, &is_final);
    /* If the thread ran meanwhile, the walk may have mixed two stacks. */
    if (sys_clock_ns(clock) != sampling->wall.cpu_ns || !recording_is_open(sampling->recording))
        return SEEN_WAKING;
    if (!sampling->context || thread->is.context_is_stale || sampling->wall.walks++ % 16 == 0)
        update_context(thread);
    sampling->wall.tally = recording_tally(sampling->recording, thread->frames, depth,
                                           sampling->context, LIVE_MODE_BLOCKED);
    /* A walk that a dlclose got in the way of is made again in the next round. */
    sampling->wall.cpu_ns -= !is_final;
    return SEEN_BLOCKED;
}

static void charge_blocked(struct sampled_thread *thread, int64_t elapsed_ns)
{
    struct thread_sampling *sampling = &thread->sampling;
    struct recording *recording = sampling->recording;
    int64_t periods = (elapsed_ns + recording->period_ns / 2) / recording->period_ns;

    tally_add(sampling->wall.tally, (uint64_t)periods, (uint64_t)elapsed_ns);
    recording->samples += (unsigned)periods;
}

bool wall_is_due(size_t slot, const struct wall_round *round)
{
    uint32_t stride = round->thread_count / VISITS_PER_ROUND;
    uint32_t allowed = idle_rounds[slot] / SLEEP_PER_SKIP;

    if (idle_rounds[slot] && idle_rounds[slot] < UINT16_MAX)
        idle_rounds[slot]++;
    stride = stride < allowed ? stride : allowed;
    return stride <= 1 || (round->number + slot) % stride == 0;
}

/* Returns the time that belongs to the state that the thread is in now. */
static int64_t close_sleep(struct sampled_thread *thread, const struct wall_round *round,
                           int64_t elapsed_ns, int64_t ran_ns)
{
    /* After skipped rounds, it woke at some time in them, and no later than it needed to run. */
    int64_t asleep_ns = (elapsed_ns - round->since_last_ns - ran_ns) / 2;

    if (thread->sampling.wall.tally && asleep_ns > 0) {
        charge_blocked(thread, asleep_ns);
        elapsed_ns -= asleep_ns;
    }
    thread->sampling.wall.tally = NULL;
    return elapsed_ns;
}

/* A watcher that shares a thread's core may get its turn only when that thread blocks, and so never
 * see it run. The CPU clock tells how much of the time it must have been running all the same. */
static int64_t overlooked_ns(const struct thread_sampling *sampling, int64_t cpu_ns,
                             int64_t most_ns)
{
    int64_t shortfall_ns = cpu_ns - sampling->wall.running_ns;

    if (shortfall_ns <= sampling->recording->period_ns)
        return 0;
    return shortfall_ns < most_ns ? shortfall_ns : most_ns;
}

void wall_visit(struct sampled_thread *thread, struct wall_round *round)
{
    enum { ATTEMPTS = 3 };
    struct thread_sampling *sampling = &thread->sampling;
    /* A new thread stands for a whole round, as those that live between two rounds go unseen. */
    int64_t elapsed_ns = sampling->wall.visited_ns ? round->now_ns - sampling->wall.visited_ns
                                                   : round->since_last_ns;

    int64_t cpu_ns = sys_clock_ns(thread_clock(thread->is.tid, CPU_CLOCK_EXACT));
    if (cpu_ns < 0)
        return;
    if (!sampling->wall.visited_ns)
        sampling->wall.running_ns = cpu_ns;
    sampling->wall.visited_ns = round->now_ns;

    /* An unchanged CPU clock means that the last stack still holds. */
    if (!sampling->wall.tally || cpu_ns != sampling->wall.cpu_ns) {
        enum sighting sighting = SEEN_WAKING;

        elapsed_ns = close_sleep(thread, round, elapsed_ns, cpu_ns - sampling->wall.cpu_ns);
        for (int i = 0; i < ATTEMPTS && sighting == SEEN_WAKING; i++)
            sighting = look_at(thread, round);
        idle_rounds[thread->slot - thread_slots] = sighting == SEEN_BLOCKED;
    }
    int64_t running_ns = elapsed_ns;
    if (sampling->wall.tally) {
        running_ns = overlooked_ns(sampling, cpu_ns, elapsed_ns);
        charge_blocked(thread, elapsed_ns - running_ns);
    }
    sampling->wall.running_ns += running_ns;
    sampling->ledger.owed_ns += running_ns;
}

void wall_finish(struct sampled_thread *thread)
{
    const struct thread_sampling *sampling = &thread->sampling;

    if (!sampling->wall.tally)
        return;
    idle_rounds[thread->slot - thread_slots] = 0;

    int64_t skipped_ns =
        sys_clock_ns(CLOCK_MONOTONIC) - sampling->wall.visited_ns - sampling->recording->period_ns;
    if (skipped_ns > 0)
        charge_blocked(thread, skipped_ns);
}
