/* The steps from which a clock makes its on_tick. */
#ifndef SAMPLER_SOURCES_TICKS_SAMPLE_H
#define SAMPLER_SOURCES_TICKS_SAMPLE_H

#include "sources/ticks/sampler.h"
#include "sources/ticks/timer.h"

/* Passes a struct tick to its clock. */
void handle_tick(void *tick);

/* The thread's CPU time since its last tick. */
int64_t tick_elapsed_cpu_ns(struct tick *tick);

/* Whether this signal is to take no sample, since the thread's stack is too costly to walk. */
static inline bool tick_is_skipped(struct tick *tick)
{
    return tick->ticker->signals_to_skip && tick->ticker->signals_to_skip--;
}

/* Where the time since the last tick went. */
struct tick_place {
    enum live_mode mode; /* of the interrupted code */
    /* With a timer of user time: the ticks since the last one. Those in the kernel have no stack.
     */
    struct tick_counts unsignalled;
};

struct tick_place tick_locate(struct tick *tick);

/* Asks the kernel where a timer of all CPU time met the thread. It needs no claim. */
bool last_tick_was_in_kernel(struct ticker *ticker);

/* Walks the stack, and charges it `weight_ns` from the ledger. The clock's signals are about
 * `gap_ns` apart. */
void tick_take_sample(struct tick *tick, const struct tick_place *place, int64_t weight_ns,
                      int64_t gap_ns);

/* The on_tick of a clock that has nothing but the kernel's tick. */
void tick_take_all_cpu_time(struct tick *tick);

#endif
