/* Decides how much time each of a thread's samples stands for, so that totals are true whatever
 * rate is delivered. docs/clocks.md gives the reasoning. */
#ifndef SAMPLER_SOURCES_TICKS_LEDGER_H
#define SAMPLER_SOURCES_TICKS_LEDGER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ledger {
    int64_t owed_ns;    /* has passed, and is charged to no sample yet */
    int64_t seen_ns;    /* the thread's CPU clock, as far as its ticks have told */
    int64_t advance_ns; /* what the first sample was given beyond the time that had passed */
    int64_t drift_ns;   /* of the perf clock from the CPU clock, to be made up */
    int64_t skipped_ns; /* periods of the perf clock that took no sample, kept for the next */
    _Atomic int64_t
        *pool; /* shared by threads that do the same work; NULL after the first sample */
};

/* Takes all that is owed. A thread's first sample stands for at least `nominal_ns`, however brief
 * the thread, since as many like it went unseen; it also takes what ended threads left over. */
int64_t ledger_take_all(struct ledger *ledger, int64_t nominal_ns);

/* Takes one period of user time, for a sample of the perf clock. */
int64_t ledger_take_period(struct ledger *ledger, int64_t period_ns);

/* Sets that period aside instead, so that no tick takes it for kernel time. */
void ledger_skip_period(struct ledger *ledger, int64_t period_ns);

/* Between ticks in the kernel, what the perf clock leaves owing is kernel time. More than a few
 * ticks' worth, or a negative amount, is that clock's own error, and goes back to its samples. */
void ledger_note_user_tick(struct ledger *ledger, int64_t period_ns, int64_t tick_ns);

/* What the samples fall short of the thread's time, given its CPU clock (negative if unknown). */
int64_t ledger_balance(const struct ledger *ledger, int64_t cpu_ns);

#endif
