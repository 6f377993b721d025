/* The lock under which the heap's tables and counters change. There are two ways to hold it.
 *
 * A quick holder only changes what is there already, and spares the two system calls that block
 * signals. So a handler may stop it, or jump out and leave the lock taken. Nobody waits for it for
 * more than a second.
 *
 * A careful holder has all signals blocked and a large stack, and may grow things. It calls nothing
 * of the host's, and so always comes to an end. */
#ifndef SAMPLER_SOURCES_HEAP_LOCK_H
#define SAMPLER_SOURCES_HEAP_LOCK_H

#include "base/sys.h"
#include "base/warm.h"

#include <stdatomic.h>

/* The lock counts its turns above the holder's kind. */
enum heap_holder { HOLDER_NONE, HOLDER_QUICK, HOLDER_CAREFUL, HOLDER_MASK };

HIDDEN extern atomic_uint heap_lock_word;

/* Whether this thread is taking the lock or has it. A signal handler that finds it so stays out. */
HIDDEN extern __thread bool is_at_heap_lock SIGNAL_SAFE_TLS;

bool heap_lock_wait(enum heap_holder kind);

/* Returns false, and counts a miss, if the lock cannot be had. */
static ALWAYS_INLINE bool heap_lock(enum heap_holder kind)
{
    unsigned word = atomic_load_explicit(&heap_lock_word, memory_order_relaxed) & ~HOLDER_MASK;

    if (is_at_heap_lock)
        return heap_lock_wait(HOLDER_NONE);
    is_at_heap_lock = true;
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_compare_exchange_weak_explicit(&heap_lock_word, &word, word | kind,
                                                 memory_order_acquire, memory_order_relaxed) ||
           heap_lock_wait(kind);
}

static ALWAYS_INLINE void heap_unlock(void)
{
    unsigned word = atomic_load_explicit(&heap_lock_word, memory_order_relaxed);

    atomic_store_explicit(&heap_lock_word, (word | HOLDER_MASK) + 1, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    is_at_heap_lock = false;
}

/* Calls `function` as a careful holder. Returns whether it could. */
bool heap_do_carefully(void (*function)(void *), void *argument);

/* Counts an event that could not be recorded; and gives the count. Neither needs the lock. */
void heap_note_miss(void);
unsigned heap_misses(void);

/* For a new profile. */
void heap_forget_misses(void);

void heap_lock_reset_after_fork(void);

#endif
