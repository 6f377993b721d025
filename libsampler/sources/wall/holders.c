#include "sources/wall/holders.h"

#include "base/hash.h"
#include "modules/own_modules.h"
#include "sources/wall/held_locks.h"
#include "waits/futex.h"

enum {
    MAX_CYCLE = 64,
    /* Some programs use a mutex as a signal, which another thread than its holder unlocks. */
    SIGNALLING_MS = 1000,
    LONG_HOLD_MS = 40,
};

/* A second claim is only tried, so no order among threads is needed. */
static struct thread *claim_other(int tid)
{
    struct thread *other = thread_with_tid(tid, NULL);

    if (!other || !thread_try_claim(other))
        return NULL;
    if (other->tid == tid && thread_is_attached(other, PART_WALL))
        return other;
    thread_release(other);
    return NULL;
}

static void tell_holder(int tid, struct futex futex, struct wall_round *round)
{
    struct thread *holder = claim_other(tid);

    if (!holder)
        return;
    if (held_locks_note(holder, futex, round->now_ns)) {
        wall_thread_of(holder)->visits.needs_new_walk = true;
        round->overdue = holder;
    }
    thread_release(holder);
}

static bool is_own_thread(int tid)
{
    return sys_clock_ns(thread_clock(tid, CPU_CLOCK_TICKS)) >= 0;
}

static int read_holder(const struct wait *wait, struct wall_round *round)
{
    int tid = futex_holder(wait->futex, other_thread_memory_reset(&round->memory));

    if (tid && wait->futex.is_private && is_earlier_tid(tid) && !is_own_thread(tid))
        return sys_getpid();
    /* In a static program every caller is in the C library's module, so structure proves less. */
    if (tid && module_with_id(&own_modules, PROGRAM_MODULE)->is_runtime && !is_own_thread(tid))
        return 0;
    return tid;
}

/* Whom a thread waits for without a time limit, if it has not run since the look that found so. */
static int awaited_by(int tid, struct wall_round *round)
{
    struct thread *thread = claim_other(tid);
    int awaited = 0;

    if (!thread)
        return 0;

    const struct wall_thread *own = wall_thread_of(thread);
    if (own->visits.tally && futex_shows_holder(own->wait.futex) && !own->wait.has_time_limit) {
        awaited = read_holder(&own->wait, round);
        awaited = cpu_ns_of(thread) == own->visits.cpu_ns ? awaited : 0;
    }
    thread_release(thread);
    return awaited;
}

static bool is_among(int tid, const int *tids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (tids[i] == tid)
            return true;
    }
    return false;
}

/* The lowest tid in the cycle, or 0. Its members were all blocked at once, and stay so. */
static int cycle_through(int tid, int holder, struct wall_round *round)
{
    int chain[MAX_CYCLE], lowest = tid;
    size_t length = 0;

    for (chain[length++] = tid; holder && length < MAX_CYCLE && !is_among(holder, chain, length);) {
        chain[length++] = holder;
        lowest = holder < lowest ? holder : lowest;
        holder = awaited_by(holder, round);
    }
    return holder == tid ? lowest : 0;
}

/* It has ended, or it held the lock at a fork. The second reading shows that it did not unlock. */
static bool is_gone(int holder, const struct wait *wait, struct wall_round *round)
{
    return holder && wait->futex.is_private && !is_own_thread(holder) &&
           read_holder(wait, round) == holder;
}

static bool has_held_long(int holder, struct futex futex, struct wall_round *round)
{
    struct hold *hold = &round->holds[(hash_add(0, futex.word) >> 32) % TIMED_HOLDS];

    if (hold->word != futex.word || hold->holder != holder)
        *hold = (struct hold){futex.word, holder, milliseconds(round->now_ns)};
    return milliseconds(round->now_ns) - hold->since_ms >= LONG_HOLD_MS;
}

/* Each pair of a waiter and a holder takes counters of its own, which a thousand threads on one
 * lock would fill the store with. So a waiter names its first few holders, and those who linger. */
static bool is_worth_naming(int holder, struct wall_thread *own, struct wall_round *round)
{
    if (has_held_long(holder, own->wait.futex, round))
        return true;
    for (int *named = own->named_holders; named < own->named_holders + NAMED_HOLDERS; named++) {
        if (!*named || *named == holder) {
            *named = holder;
            return true;
        }
    }
    return false;
}

bool holders_update(struct thread *thread, struct wall_round *round)
{
    struct wall_thread *own = wall_thread_of(thread);
    struct wait *wait = &own->wait, before = *wait;
    bool is_long = milliseconds(round->now_ns) - own->visits.last_ran_ms >= SIGNALLING_MS;

    if (!futex_shows_holder(wait->futex))
        return false;

    int holder = read_holder(wait, round);
    /* The kernel itself hands on a priority-inheriting lock, before the new holder runs. */
    if (holder == thread->tid && wait->futex.type == FUTEX_WITH_TID &&
        task_state(folder_of(thread).path) == 'R') {
        wait->kind = WAITS_FOR_CPU;
        return true;
    }
    wait->holder_is_gone = is_long && is_gone(holder, wait, round);
    wait->cycle = wait->has_time_limit || (holder == thread->tid && !is_long)
                      ? 0
                      : cycle_through(thread->tid, holder, round);
    wait->holder = holder;
    if (wait->futex.type != FUTEX_OF_THREAD) {
        /* A lock that is held briefly passes among its waiters faster than visits can follow. */
        held_locks_note(thread, wait->futex, round->now_ns);
        if (holder)
            tell_holder(holder, wait->futex, round);
        if (holder && !is_worth_naming(holder, own, round) && !wait->cycle && !wait->holder_is_gone)
            wait->holder = 0;
    }
    return wait->holder != before.holder || wait->cycle != before.cycle ||
           wait->holder_is_gone != before.holder_is_gone;
}
