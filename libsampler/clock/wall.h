/* The wall clock. A watcher thread looks at every thread once a period, and signals none. */
#ifndef SAMPLER_CLOCK_WALL_H
#define SAMPLER_CLOCK_WALL_H

#include "sigsafe/thread.h"

struct wall_round {
    int64_t now_ns;
    int64_t since_last_ns;
    uint32_t number;
    uint32_t thread_count;
    struct page_copy copy;
};

/* Whether the thread in a slot is to be visited in this round. */
bool wall_is_due(size_t slot, const struct wall_round *round);

/* Charges a claimed thread's time since the last visit: to the stack that it is blocked in, or,
 * if it is running or ready to, to its next sample on the CPU clock. */
void wall_visit(struct sampled_thread *thread, struct wall_round *round);

/* Charges the rounds in which a sleeper's turn had not come, when its sampling ends. */
void wall_finish(struct sampled_thread *thread);

#endif
