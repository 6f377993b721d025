/* ticks/ samples a running thread when a signal interrupts it. The CPU source is little else, and
 * the wall source uses it for the time in which a thread is not blocked. */
#ifndef SAMPLER_SOURCES_TICKS_SAMPLER_H
#define SAMPLER_SOURCES_TICKS_SAMPLER_H

#include "sources/source.h"
#include "sources/spans.h"
#include "sources/ticks/ledger.h"
#include "threads/context.h"

enum { BALANCE_POOLS = 64 };

/* A sampler's state in one thread. It begins that source's part of the thread's record. */
struct ticker {
    struct sampler *sampler;
    struct ledger ledger;
    uint32_t expiries; /* of its timer, not yet in the ledger */
    uint32_t samples;
    uint32_t signals_to_skip;
    uint32_t usual_effort; /* of its recent walks */
    bool has_timer;
    bool counts_user_time; /* its timer does, so no tick in the kernel is signalled */
    bool had_gap;          /* before its last event */
    struct stored_context context;
    struct spans *spans;  /* when the time passed that its ledger owes; NULL: just before a tick */
    int64_t event_end_ns; /* of its last sample, if it has no spans */
    int timer;
    int event_descriptor; /* plus 1. It is closed, but a perf event's signals carry its number. */
    int64_t user_ticks_ns;
    int64_t system_ticks_ns;
};

enum tick_origin { FROM_TIMER, FROM_PERF_EVENT, FROM_ITIMER };

/* One signal, in the calling thread, which is claimed. */
struct tick {
    enum tick_origin origin;
    bool is_located, was_in_kernel; /* set by tick_locate */
    struct thread *thread;
    struct ticker *ticker;
    const ucontext_t *context;
    const struct wait_labels *labels; /* for its sample, beside the thread's own; may be NULL */
    uint32_t tally;                   /* that its sample went to, or 0 */
};

/* What differs from one clock to another. All but on_tick may be NULL. */
struct clock {
    enum live_clock id;
    bool has_thread_timers;
    bool owes_cpu_time; /* its ledger is filled by the thread's CPU clock */
    /* Decides what the signal stands for, with the functions of sample.h. */
    void (*on_tick)(struct tick *tick);
    /* Starts and stops what the whole process shares. */
    void (*set_running)(struct sampler *sampler, bool is_running);
    /* Ends whatever signals a claimed thread, apart from its timer. */
    void (*silence)(struct ticker *ticker);
};

struct sampler {
    /* What every sample reads comes first, next to the recording's own fields. */
    _Alignas(CACHE_LINE) void (*on_tick)(struct tick *tick); /* the clock's */
    int (*filter)(void *argument);
    int64_t period_ns;          /* that was asked for */
    int64_t tick_ns;            /* of the kernel */
    int64_t interval_ns;        /* of each thread's timer */
    _Atomic int64_t charged_ns; /* with what the filter rejected */
    atomic_uint samples;
    enum live_unwinder unwinder;
    void *filter_argument;
    struct recording recording;

    const struct clock *clock;
    const struct libunwind *libunwind;
    enum live_condition why_user_time; /* if every timer must count user time alone; or 0 */
    bool ticks_wake_waiters;
    unsigned threads_refused_before;
    /* Time that ended threads leave to the next one with the same start routine. */
    _Atomic int64_t pools[BALANCE_POOLS];
};

/* At fixed addresses, so that the handler can ask for its own before it has read anything. */
HIDDEN extern struct sampler samplers[TICKING_PARTS];

/* The time that a thread's first sample stands for. */
static inline int64_t sampler_nominal_ns(const struct sampler *sampler)
{
    return sampler->period_ns > sampler->tick_ns ? sampler->period_ns : sampler->tick_ns;
}

int64_t kernel_tick_ns(void);

/* These carry out the steps of struct source. */
void sampler_describe(struct sampler *sampler, const struct clock *clock,
                      const struct source_settings *settings);
void sampler_start(struct sampler *sampler);
void sampler_attach(struct sampler *sampler, struct thread *thread, struct ticker *ticker);
void sampler_detach(struct thread *thread, struct ticker *ticker);

/* Once every thread is detached: `unaccounted_ns` of `total_ns` is in no sample. */
void sampler_stop(struct sampler *sampler, int64_t unaccounted_ns, int64_t total_ns);

void sampler_set_running(struct sampler *sampler, bool is_running);

/* Brings the store's header up to date. */
void sampler_refresh(struct sampler *sampler);

/* Which of the pools is that of the threads that do the same work as this one. */
size_t pool_of(const struct thread *thread);

/* Ends all signals to a claimed thread. Its time then shows as not sampled. */
void ticker_silence(struct ticker *ticker);

/* Charges time that has no stack to a pseudo-frame, in a claimed thread. Returns whether it did. */
bool ticker_charge_unseen(struct thread *thread, struct ticker *ticker,
                          enum live_pseudo_frame reason, int64_t nanoseconds,
                          enum patience patience);

#endif
