#include "sources/heap/lock.h"

#include "base/valgrind.h"

enum { SPINS = 256, STACK_SIZE = 96 * 1024 };

_Alignas(CACHE_LINE) atomic_uint heap_lock_word;
__thread bool is_at_heap_lock SIGNAL_SAFE_TLS;

static atomic_uint abandoned_word, misses;
static _Alignas(16) char holder_stack[STACK_SIZE];

void heap_note_miss(void)
{
    misses++;
}

unsigned heap_misses(void)
{
    return misses;
}

void heap_forget_misses(void)
{
    misses = 0;
}

static bool take(enum heap_holder kind)
{
    unsigned watched_word = 0;
    int64_t since_ns = 0;

    for (unsigned tries = 0;; tries++) {
        unsigned word = heap_lock_word;

        if (!(word & HOLDER_MASK)) {
            if (atomic_compare_exchange_weak(&heap_lock_word, &word, word | kind))
                return true;
            continue;
        }
        if (word == abandoned_word)
            return false;
        if (tries < SPINS)
            continue;

        int64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);
        if (word != watched_word)
            since_ns = now_ns;
        watched_word = word;
        if ((word & HOLDER_MASK) == HOLDER_QUICK && now_ns - since_ns > NS_PER_SECOND)
            abandoned_word = word;
        sys_pause_briefly();
    }
}

bool heap_lock_wait(enum heap_holder kind)
{
    if (kind != HOLDER_NONE && take(kind))
        return true;
    if (kind != HOLDER_NONE)
        is_at_heap_lock = false;
    heap_note_miss();
    return false;
}

bool heap_do_carefully(void (*function)(void *), void *argument)
{
    /* Even the C library's own signals, whose handlers must not find us on another stack. */
    signal_bits mask = sys_sigmask(SIG_BLOCK, ~(signal_bits)0);
    bool is_locked = heap_lock(HOLDER_CAREFUL);

    if (is_locked && runs_under_valgrind()) {
        valgrind_mute_thread(true);
        function(argument);
        valgrind_mute_thread(false);
    } else if (is_locked) {
        arch_call_on_stack(argument, function, holder_stack + STACK_SIZE);
    }
    if (is_locked)
        heap_unlock();
    sys_sigmask(SIG_SETMASK, mask);
    return is_locked;
}

/* If a handler has forked, this thread will go on to release the lock. */
void heap_lock_reset_after_fork(void)
{
    if (!is_at_heap_lock)
        heap_lock_word = abandoned_word = 0;
}
