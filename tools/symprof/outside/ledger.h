/* Keeps the seconds true. Samples miss some of a thread's CPU time: all that it spends in the
 * kernel, unless we have privilege; what is lost or throttled; and the end of its life. So its
 * clock is read now and then, and the difference is charged under a name that says why. */
#ifndef SYMPROF_OUTSIDE_LEDGER_H
#define SYMPROF_OUTSIDE_LEDGER_H

#include "outside/tally.h"

/* The clock of a running thread moves on only at the kernel's tick, as seen from outside. */
enum { LONGEST_TICK_NS = 10000000 };

struct ledger {
    struct tally *tally;
    int64_t period_ns;
    bool has_samples;  /* otherwise perf is refused */
    bool hides_kernel; /* no sample falls in the kernel */
    bool has_untold_loss;
    /* What the kernel has told of, and no thread has been charged yet. */
    int64_t lost_ns, throttled_ns;
};

/* Reads the clocks of all threads that have run since the last time. */
void ledger_read_clocks(struct tasks *tasks);

/* The weight of the sample that a thread took at that time. */
int64_t ledger_weigh(struct ledger *ledger, struct traced_thread *thread, int64_t time_ns);

/* All samples up to the thread's last reading must have been weighed. */
void ledger_settle(struct ledger *ledger, struct traced_thread *thread);

/* When the thread, the process or the recording has ended. */
void ledger_close_thread(struct ledger *ledger, struct traced_thread *thread);
void ledger_close_process(struct ledger *ledger, struct traced_process *process);

#endif
