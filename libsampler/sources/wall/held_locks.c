#include "sources/wall/held_locks.h"

#include "modules/own_modules.h"
#include "waits/futex.h"

enum { NOTE_LASTS_MS = 2000, NOTE_IS_FRESH_MS = 100 };

bool held_locks_note(struct thread *thread, struct futex futex, int64_t now_ns)
{
    struct noted_lock *locks = wall_thread_of(thread)->locks, *stalest = locks;
    uint32_t now_ms = milliseconds(now_ns);

    for (struct noted_lock *lock = locks; lock < locks + MAX_NOTED_LOCKS; lock++) {
        if (lock->futex.word == futex.word) {
            *lock = (struct noted_lock){futex, now_ms, lock->was_held};
            return !lock->was_held;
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

/* The kernel compares the word, and then wakes and moves no one. So a lock that has been unmapped
 * cannot fault, and the call is one that any sandbox for threads allows. */
static bool word_is(uintptr_t word, uint32_t value)
{
    enum { FUTEX_COMPARE_AND_REQUEUE_PRIVATE = 4 | 128 };
    static const uint32_t nowhere;

    return SYS(SYS_futex, word, FUTEX_COMPARE_AND_REQUEUE_PRIVATE, 0, 0, &nowhere, value) == 0;
}

/* A mutex that was locked before a fork still has the tid that the thread had then. */
static bool holds(const struct thread *thread, const struct noted_lock *lock)
{
    bool is_held = futex_is_held_by(lock->futex, thread->tid, word_is);

    for (unsigned i = 0; !is_held && lock->futex.is_private && earlier_tid(thread, i); i++)
        is_held = futex_is_held_by(lock->futex, earlier_tid(thread, i), word_is);
    return is_held;
}

/* An rwlock can be noted by both of its words. */
static bool is_labelled_already(const struct noted_lock *locks, const struct noted_lock *lock)
{
    for (; locks < lock; locks++) {
        if (locks->was_held && futex_object(locks->futex) == futex_object(lock->futex))
            return true;
    }
    return false;
}

void held_locks_label(struct thread *thread, enum stack_age age, struct wait_labels *labels)
{
    struct wall_thread *own = wall_thread_of(thread);
    uint32_t now_ms = milliseconds(own->visits.accounted_until_ns);

    for (struct noted_lock *lock = own->locks; lock < own->locks + MAX_NOTED_LOCKS; lock++) {
        lock->was_held =
            lock->futex.word && (age == NEW_STACK || lock->was_held) && holds(thread, lock);
        if (lock->was_held && !is_labelled_already(own->locks, lock))
            labels_add_held_lock(labels, lock->futex, &own_modules);
        else if (!lock->was_held && (int32_t)(now_ms - lock->seen_ms) > NOTE_LASTS_MS)
            lock->futex.word = 0;
    }
}
