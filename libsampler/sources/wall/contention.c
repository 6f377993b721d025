#include "sources/wall/contention.h"

#include "modules/own_modules.h"
#include "waits/futex.h"

enum { NOTE_LASTS_MS = 2000, NOTE_IS_FRESH_MS = 100, MAX_CYCLE = 64 };

/* Some programs use a mutex as a signal, which another thread than its holder unlocks. */
enum { SIGNALLING_MS = 1000 };

/* Returns whether the lock is new to the thread. */
static bool note_lock(struct wall_thread *own, struct futex futex, int64_t now_ns)
{
    uint32_t now_ms = milliseconds(now_ns);
    struct noted_lock *stalest = own->locks;

    for (struct noted_lock *lock = own->locks; lock < own->locks + MAX_NOTED_LOCKS; lock++) {
        if (lock->futex.word == futex.word) {
            *lock = (struct noted_lock){futex, now_ms, lock->was_held};
            return false;
        }
        if (stalest->futex.word &&
            (!lock->futex.word || now_ms - lock->seen_ms > now_ms - stalest->seen_ms))
            stalest = lock;
    }
    if (stalest->futex.word && now_ms - stalest->seen_ms < NOTE_IS_FRESH_MS)
        return false;
    *stalest = (struct noted_lock){futex, now_ms, false};
    return true;
}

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

static void tell_holder(const struct wait *wait, struct wall_round *round)
{
    struct thread *holder = claim_other(wait->holder);

    if (!holder)
        return;
    if (note_lock(wall_thread_of(holder), wait->futex, round->now_ns)) {
        wall_thread_of(holder)->visits.needs_new_walk = true;
        round->overdue = holder;
    }
    thread_release(holder);
}

/* In a static program every caller is in the C library's module, so structure proves less. */
static int sure_holder(struct futex futex, struct wall_round *round)
{
    int tid = futex_holder(futex, other_thread_memory_reset(&round->memory));

    return tid && module_with_id(&own_modules, PROGRAM_MODULE)->is_runtime &&
                   !thread_with_tid(tid, NULL)
               ? 0
               : tid;
}

/* Whom a thread waits for without a time limit, if it has not run since the look that found so. */
static int awaited_by(int tid, struct wall_round *round)
{
    struct thread *thread = claim_other(tid);
    int awaited = 0;

    if (!thread)
        return 0;

    const struct wall_thread *own = wall_thread_of(thread);
    if (own->visits.tally && own->wait.holder && !own->wait.has_time_limit) {
        awaited = sure_holder(own->wait.futex, round);
        awaited = cpu_ns_of(thread) == own->visits.cpu_ns ? awaited : 0;
    }
    thread_release(thread);
    return awaited;
}

/* The lowest tid in the cycle, or 0. Its members were all blocked at once, and stay so. */
static int cycle_through(int tid, int holder, struct wall_round *round)
{
    int lowest = tid;

    for (int length = 1; holder && holder != tid && length < MAX_CYCLE; length++) {
        lowest = holder < lowest ? holder : lowest;
        holder = awaited_by(holder, round);
    }
    return holder == tid ? lowest : 0;
}

/* It has ended, or it held the lock at a fork. The second reading shows that it did not unlock. */
static bool is_holder_gone(const struct wait *wait, struct wall_round *round)
{
    return wait->holder && wait->is_private &&
           sys_clock_ns(thread_clock(wait->holder, CPU_CLOCK_TICKS)) < 0 &&
           sure_holder(wait->futex, round) == wait->holder;
}

bool contention_update(struct thread *thread, struct wait *wait, struct wall_round *round)
{
    bool is_long =
        milliseconds(round->now_ns) - wall_thread_of(thread)->visits.last_ran_ms >= SIGNALLING_MS;
    struct wait before = *wait;

    if (!futex_shows_holder(wait->futex))
        return false;
    wait->holder = sure_holder(wait->futex, round);
    wait->holder_is_gone = is_long && is_holder_gone(wait, round);
    wait->cycle = wait->has_time_limit || (wait->holder == thread->tid && !is_long)
                      ? 0
                      : cycle_through(thread->tid, wait->holder, round);
    if (wait->futex.type != FUTEX_OF_THREAD) {
        /* A lock that is held briefly passes among its waiters faster than visits can follow. */
        note_lock(wall_thread_of(thread), wait->futex, round->now_ns);
        if (wait->holder)
            tell_holder(wait, round);
    }
    return wait->holder != before.holder || wait->cycle != before.cycle ||
           wait->holder_is_gone != before.holder_is_gone;
}

/* The kernel compares the word, and then wakes and moves no one. So a lock that has been unmapped
 * cannot fault, and the call is one that any sandbox for threads allows. */
static bool word_is(uintptr_t word, uint32_t value)
{
    enum { FUTEX_COMPARE_AND_REQUEUE_PRIVATE = 4 | 128 };
    static const uint32_t nowhere;

    return SYS(SYS_futex, word, FUTEX_COMPARE_AND_REQUEUE_PRIVATE, 0, 0, &nowhere, value) == 0;
}

static bool is_among(struct futex futex, const uintptr_t *objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (objects[i] == futex_object(futex))
            return true;
    }
    return false;
}

void contention_add_held_locks(struct thread *thread, enum stack_age age,
                               struct wait_labels *labels)
{
    struct wall_thread *own = wall_thread_of(thread);
    uint32_t now_ms = milliseconds(own->visits.accounted_until_ns);
    uintptr_t held[MAX_NOTED_LOCKS]; /* an rwlock can be noted by both of its words */
    size_t count = 0;

    for (struct noted_lock *lock = own->locks; lock < own->locks + MAX_NOTED_LOCKS; lock++) {
        if (!lock->futex.word || is_among(lock->futex, held, count))
            continue;
        lock->was_held = (age == NEW_STACK || lock->was_held) &&
                         futex_is_held_by(lock->futex, thread->tid, word_is);
        if (lock->was_held) {
            held[count++] = futex_object(lock->futex);
            labels_add_held_lock(labels, lock->futex, &own_modules);
        } else if ((int32_t)(now_ms - lock->seen_ms) > NOTE_LASTS_MS) {
            lock->futex.word = 0;
        }
    }
}
