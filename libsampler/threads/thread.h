/* threads/ is the registry of the process's threads, and the library's own thread. All of it is
 * signal-safe but life.c and altstack.c, which run in the threads themselves.
 *
 * This is what is kept for each thread. Its two spare stacks lie below it:
 *
 *   guard | alternate signal stack | the handler's stack | struct thread
 *
 * Records are reused and never unmapped, so a late signal always finds memory. */
#ifndef SAMPLER_THREADS_THREAD_H
#define SAMPLER_THREADS_THREAD_H

#include "base/valgrind.h"
#include "sampler.h"
#include "signals/masks.h"
#include "unwind/walk_hash.h"

enum { HANDLER_STACK_SIZE = 62 * 1024 };

/* Each source has a part of the record to itself. Those that a clock drives come first. */
enum thread_part { PART_CPU, PART_WALL, THREAD_PARTS, TICKING_PARTS = PART_WALL + 1 };
enum { THREAD_PART_SIZE = 256, LAST_PART_SIZE = 640 };

struct label {
    char key[PROFILER_MAX_LABEL_KEY + 1];
    char value[PROFILER_MAX_LABEL_VALUE + 1]; /* empty: the slot is free */
};

/* How a thread of the host's is to begin. */
struct thread_start {
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
    struct mask_wishes mask_wishes;
};

struct thread {
    /* Whoever sets this owns the parts and the frames. The handler never waits for it. */
    _Alignas(CACHE_LINE) atomic_bool is_claimed;
    uint8_t attached_parts; /* a bit for each source that is sampling the thread */
    uint8_t label_count;
    atomic_bool labels_are_changing;
    atomic_uint context_version;   /* changes with its labels, and when it is given a name */
    atomic_bool has_fragile_waits; /* which a timer that counts kernel time can cut short */
    bool is_foreign;               /* found from outside: it will not say when it ends */
    atomic_bool predates_signal;   /* its mask was set before the sampling signal was chosen */
    bool has_deferred_exit;
    int tid;
    unsigned slot;
    uint32_t depth; /* of the last stack, which is still in `frames`; or 0 */
    uint32_t alternate_stack_size;
    uint8_t mode; /* the enum live_mode that the last stack ran in; a blocked one's is the kernel */
    struct stack_extent stack;

    _Alignas(CACHE_LINE) char parts[(THREAD_PARTS - 1) * THREAD_PART_SIZE + LAST_PART_SIZE];
    uintptr_t return_slots[WALK_SLOTS]; /* where the last walk found its return addresses */
    live_frame frames[TRACE_CAPACITY];
    struct label labels[PROFILER_MAX_LABELS];
    stack_t displaced_altstack; /* the host's, if ours stands in for it */
    struct thread_start start;
    struct walked_stack last_allocation; /* only a heap profile touches it */
};

HIDDEN extern __thread struct thread *current_thread SIGNAL_SAFE_TLS;

static inline bool thread_try_claim(struct thread *thread)
{
    return !atomic_exchange(&thread->is_claimed, true);
}

/* Call it with signals blocked. */
static inline void thread_claim(struct thread *thread)
{
    while (!thread_try_claim(thread))
        sys_pause_briefly();
}

static inline void thread_release(struct thread *thread)
{
    atomic_store_explicit(&thread->is_claimed, false, memory_order_release);
}

/* It is zero in a new thread. */
static inline void *thread_part(struct thread *thread, enum thread_part part)
{
    return thread->parts + (size_t)part * THREAD_PART_SIZE;
}

static inline bool thread_is_attached(const struct thread *thread, enum thread_part part)
{
    return thread->attached_parts >> part & 1;
}

static inline stack_t thread_alternate_stack(struct thread *thread)
{
    return (stack_t){.ss_sp = (char *)thread - HANDLER_STACK_SIZE - thread->alternate_stack_size,
                     .ss_size = thread->alternate_stack_size};
}

static inline bool is_on_handler_stack(void)
{
    return (uintptr_t)current_thread - (uintptr_t)__builtin_frame_address(0) < HANDLER_STACK_SIZE;
}

/* For work that needs more stack than the host may have left. */
static inline void call_on_spare_stack(void (*function)(void *), void *argument, void *top)
{
    if (runs_under_valgrind()) {
        function(argument);
        return;
    }

    /* Even the C library's own signals would take the alternate stack for free, though the caller
     * may be on it. */
    signal_bits mask = sys_sigmask(SIG_BLOCK, ~(signal_bits)0);
    arch_call_on_stack(argument, function, top);
    sys_sigmask(SIG_SETMASK, mask);
}

/* With signals blocked: the same, on the thread's own spare stack if it has one. */
static inline void call_on_handler_stack(void (*function)(void *), void *argument)
{
    if (!current_thread || current_thread->tid != sys_gettid() || is_on_handler_stack())
        function(argument);
    else
        call_on_spare_stack(function, argument, current_thread);
}

#endif
