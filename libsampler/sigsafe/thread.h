/* What the profiler keeps for each thread. One mapping holds it and the thread's two spare stacks:
 *
 *   guard | alternate signal stack | the handler's stack | struct sampled_thread
 *
 * Mappings are reused and never unmapped, so a late signal always finds memory. */
#ifndef SAMPLER_SIGSAFE_THREAD_H
#define SAMPLER_SIGSAFE_THREAD_H

#include "sampler.h"
#include "sigsafe/ledger.h"
#include "sigsafe/recording.h"
#include "sigsafe/walk.h"

#include <signal.h>

enum {
    /* Also serves the host's SA_ONSTACK handlers where it has no alternate stack of its own. */
    ALTERNATE_STACK_SIZE = sizeof(void *) == 8 ? 1024 * 1024 : 256 * 1024,
    HANDLER_STACK_SIZE = 62 * 1024,
    MAX_THREADS = 1 << 15,
};

struct label {
    char key[PROFILER_MAX_LABEL_KEY + 1];
    char value[PROFILER_MAX_LABEL_VALUE + 1]; /* empty: the slot is free */
};

enum perf_state { PERF_UNTRIED, PERF_ON, PERF_OFF };

/* Starts from zero with each recording. */
struct thread_sampling {
    struct recording *recording; /* NULL while the thread is not being sampled */
    struct ledger ledger;
    uint32_t samples;
    uint32_t context;
    uint32_t signals_to_skip;
    uint32_t depth; /* of the last stack, which is still in `frames` */
    enum perf_state perf;
    uint8_t ticks;
    bool has_timer;
    int timer;
    int stored_tid;
    int64_t user_ticks_ns;
    int64_t system_ticks_ns;
    void *perf_page;
    char name[LIVE_NAME_SIZE];
    struct {
        int64_t visited_ns;
        int64_t cpu_ns;
        int64_t running_ns; /* the CPU clock at the first visit, plus what was taken for running */
        uint32_t walks;
        struct live_tally *tally; /* of the stack it is blocked in, while cpu_ns holds */
    } wall;
};

/* Starts from zero with each thread. */
struct thread_identity {
    struct stack_extent stack;
    uint32_t expiries; /* of its timer, not yet in the ledger */
    int tid;
    int perf_fd; /* closed, but the event's signals still carry the number */
    atomic_bool context_is_stale;
    atomic_bool labels_are_changing;
    uint8_t label_count;
    bool is_foreign; /* found from outside: it will not say when it ends */
    bool is_helper;
    bool blocks_sampling_signal; /* these two are the host's last words on its mask */
    bool blocks_stand_in;
    bool has_deferred_exit;
    stack_t small_altstack; /* the host's, if ours stands in for it */
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
};

struct sampled_thread {
    /* Whoever sets this owns `sampling` and `frames`. The handler never waits for it. */
    _Alignas(64) atomic_bool is_claimed;
    struct thread_slot *slot;
    struct thread_identity is;
    struct thread_sampling sampling;
    uintptr_t slots[WALK_SLOTS]; /* of the last walk */
    live_frame frames[TRACE_CAPACITY];
    struct label labels[PROFILER_MAX_LABELS];
};

enum { SLOT_FREE = 0, SLOT_RESERVED = -1 };

struct thread_slot {
    atomic_int tid;
    struct sampled_thread *_Atomic thread;
};

extern struct thread_slot thread_slots[MAX_THREADS];
extern atomic_uint thread_slots_used;

/* Initial-exec, since other kinds of TLS may call malloc on first use. musl's never do, and it
 * could not load an initial-exec library by dlopen. */
#ifdef __GLIBC__
#define SIGNAL_SAFE_TLS __attribute__((tls_model("initial-exec")))
#else
#define SIGNAL_SAFE_TLS
#endif

extern __thread struct sampled_thread *current_thread SIGNAL_SAFE_TLS;

static inline bool thread_try_claim(struct sampled_thread *thread)
{
    return !atomic_exchange(&thread->is_claimed, true);
}

static inline void thread_release(struct sampled_thread *thread)
{
    atomic_store_explicit(&thread->is_claimed, false, memory_order_release);
}

static inline stack_t thread_alternate_stack(struct sampled_thread *thread)
{
    return (stack_t){.ss_sp = (char *)thread - HANDLER_STACK_SIZE - ALTERNATE_STACK_SIZE,
                     .ss_size = ALTERNATE_STACK_SIZE};
}

static inline void thread_delete_timer(struct sampled_thread *thread)
{
    if (thread->sampling.has_timer)
        SYS(SYS_timer_delete, thread->sampling.timer);
    thread->sampling.has_timer = false;
}

/* Stores the thread's id, `name` and labels, if any of them has changed, as sampling.context. */
void thread_update_context(struct sampled_thread *thread, const char name[LIVE_NAME_SIZE]);

#endif
