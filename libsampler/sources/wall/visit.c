#include "sources/wall/visit.h"

#include "sources/charge.h"
#include "sources/wall/task_state.h"
#include "unwind/own_code.h"

enum { ATTEMPTS = 3, NAME_CHECK_WALKS = 16 };

struct visits {
    int64_t accounted_until_ns;
    int64_t cpu_ns;     /* the CPU clock at the last look */
    int64_t running_ns; /* the CPU clock at the start, plus what was taken for running */
    uint32_t walks;
    uint32_t tally; /* of the stack that it is blocked in, while cpu_ns holds; or 0 */
    unsigned tally_serial;
    bool needs_new_walk; /* a dlclose got in the way of the last one */
    bool was_visited;
};

/* The wall source's part of a thread's record. */
struct wall_thread {
    struct ticker ticker;
    struct visits visits;
};

_Static_assert(sizeof(struct wall_thread) <= THREAD_PART_SIZE, "it fits its part");

/* A thread that lives between two rounds leaves its time to the next with the same start routine.
 */
static _Atomic int64_t unvisited_ns[BALANCE_POOLS];

static int64_t cpu_ns_of(const struct thread *thread)
{
    return sys_clock_ns(thread_clock(thread->tid, CPU_CLOCK_EXACT));
}

void visits_begin(struct sampler *sampler, struct thread *thread)
{
    struct wall_thread *own = thread_part(thread, PART_WALL);

    sampler_attach(sampler, thread, &own->ticker);
    own->visits = (struct visits){.accounted_until_ns = sys_clock_ns(CLOCK_MONOTONIC),
                                  .cpu_ns = own->ticker.ledger.seen_ns,
                                  .running_ns = own->ticker.ledger.seen_ns};
}

static void update_name(struct thread *thread, struct wall_thread *own)
{
    char name[LIVE_NAME_SIZE];

    if (own->visits.walks++ % NAME_CHECK_WALKS != 0 &&
        own->ticker.context.version == thread->context_version)
        return;
    task_read_name(thread->tid, name);
    context_set_name(&own->ticker.context, name);
}

/* Finds the tally of a blocked thread. Returns false if it woke meanwhile. */
static bool look_at(struct thread *thread, struct wall_thread *own, struct wall_round *round)
{
    struct blocked_registers at;
    struct walk walk;

    own->visits.cpu_ns = cpu_ns_of(thread);
    if (task_is_running(thread->tid, &at))
        return true;
    walk_begin(&walk, own_code(),
               reader_of_source(&thread->stack, other_thread_memory_reset(&round->memory)),
               thread->frames, TRACE_WALK_LIMIT);
    trace_finish(&walk.trace, at.pc ? walk_blocked(&walk, at) : WALK_HIDDEN_REGISTERS);
    /* If the thread ran, the walk may have mixed two stacks. */
    if (cpu_ns_of(thread) != own->visits.cpu_ns)
        return false;
    update_name(thread, own);

    const struct charge nothing_yet = {.frames = thread->frames,
                                       .depth = walk.trace.depth,
                                       .thread = thread,
                                       .context = &own->ticker.context,
                                       .mode = LIVE_MODE_BLOCKED};
    own->visits.tally =
        charge_time(&own->ticker.sampler->recording, &nothing_yet, WAITING_IF_NEED_BE);
    own->visits.tally_serial = own->ticker.context.serial;
    own->visits.needs_new_walk = walk.met_unload;
    return true;
}

/* Fails if the tally was in an earlier store. */
static bool charge_blocked(struct wall_thread *own, int64_t elapsed_ns)
{
    struct sampler *sampler = own->ticker.sampler;
    int64_t periods = (elapsed_ns + sampler->period_ns / 2) / sampler->period_ns;

    if (!own->visits.tally || !recording_enter(&sampler->recording, WAITING_IF_NEED_BE))
        return false;

    bool is_current = own->visits.tally_serial == sampler->recording.serial;
    if (is_current) {
        add_time(&sampler->recording, own->visits.tally, (uint64_t)periods, elapsed_ns);
        sampler->samples += (unsigned)periods;
    }
    recording_leave(&sampler->recording);
    return is_current;
}

/* Returns the time that belongs to the state that the thread is in now. */
static int64_t close_sleep(struct wall_thread *own, const struct wall_round *round,
                           int64_t elapsed_ns, int64_t ran_ns)
{
    /* After skipped rounds, it woke at some time in them, and no later than it needed to run. */
    int64_t asleep_ns = (elapsed_ns - round->since_last_ns - ran_ns) / 2;

    if (asleep_ns > 0 && charge_blocked(own, asleep_ns))
        elapsed_ns -= asleep_ns;
    own->visits.tally = 0;
    return elapsed_ns;
}

/* Divides the time between the stack that the thread is blocked in, if any, and its next tick. A
 * watcher that shares its core may get its turn only when it blocks, and so never see it run; the
 * CPU clock tells how much of the time it must have been running all the same. */
static void account(struct wall_thread *own, int64_t elapsed_ns, int64_t cpu_ns)
{
    int64_t overlooked_ns = cpu_ns - own->visits.running_ns;
    int64_t running_ns = overlooked_ns <= own->ticker.sampler->period_ns ? 0
                         : overlooked_ns < elapsed_ns                    ? overlooked_ns
                                                                         : elapsed_ns;

    if (!charge_blocked(own, elapsed_ns - running_ns))
        running_ns = elapsed_ns;
    own->visits.running_ns += running_ns;
    own->ticker.ledger.owed_ns += running_ns;
}

enum visit_outcome visit(struct thread *thread, struct wall_round *round)
{
    struct wall_thread *own = thread_part(thread, PART_WALL);
    struct visits *visits = &own->visits;
    const struct sampler *sampler = own->ticker.sampler;
    int64_t elapsed_ns = round->now_ns - visits->accounted_until_ns, cpu_ns = cpu_ns_of(thread);

    /* It has ended, or has begun since the round did. */
    if (cpu_ns < 0 || elapsed_ns <= 0)
        return NOT_BLOCKED;
    if (!visits->was_visited)
        elapsed_ns += atomic_exchange(&unvisited_ns[pool_of(thread)], 0);
    visits->was_visited = true;
    visits->accounted_until_ns = round->now_ns;

    /* An unchanged CPU clock means that the last stack still holds. */
    bool has_stayed = visits->tally && cpu_ns == visits->cpu_ns && !visits->needs_new_walk &&
                      visits->tally_serial == sampler->recording.serial;
    if (!has_stayed) {
        elapsed_ns = close_sleep(own, round, elapsed_ns, cpu_ns - visits->cpu_ns);
        for (int i = 0; i < ATTEMPTS && !look_at(thread, own, round); i++) {
        }
    }
    account(own, elapsed_ns, cpu_ns);
    if (has_stayed)
        return STILL_BLOCKED;
    return visits->tally ? NEWLY_BLOCKED : NOT_BLOCKED;
}

void visits_end(struct thread *thread)
{
    struct wall_thread *own = thread_part(thread, PART_WALL);
    int64_t rest_ns = sys_clock_ns(CLOCK_MONOTONIC) - own->visits.accounted_until_ns;
    int64_t cpu_ns = cpu_ns_of(thread);

    /* A thread that was found by a scan may have ended long ago. */
    if (cpu_ns >= 0 && own->visits.was_visited)
        account(own, rest_ns, cpu_ns);
    else if (cpu_ns >= 0)
        atomic_fetch_add(&unvisited_ns[pool_of(thread)], rest_ns);
    sampler_detach(thread, &own->ticker);
}

int64_t take_unvisited_ns(void)
{
    int64_t sum = 0;

    for (size_t i = 0; i < BALANCE_POOLS; i++)
        sum += atomic_exchange(&unvisited_ns[i], 0);
    return sum;
}
