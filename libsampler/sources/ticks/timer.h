/* A timer on one thread's CPU clock. The kernel looks at it on each tick that finds the thread
 * running, so it never wakes a sleeper, and it ends with exec.
 *
 * A tick in the kernel gives kernel time its stack. But where the signal is raised before the
 * system call has ended, it cuts short a wait that follows. There the timer counts user time alone.
 */
#ifndef SAMPLER_SOURCES_TICKS_TIMER_H
#define SAMPLER_SOURCES_TICKS_TIMER_H

#include "sources/ticks/sampler.h"

/* When this kernel raises a timer's signal. */
enum timer_delivery {
    DELIVERED_IN_USER_MODE, /* on the way back there */
    DELIVERED_AT_TICK,      /* so inside a system call too */
    DELIVERED_AT_ANY_TIME,  /* see woken_wait.h */
};

enum timer_delivery timer_delivery(void);

/* A failure is noted in the recording; the thread's time then shows as not sampled. */
void timer_start(struct thread *thread, struct ticker *ticker);
void timer_stop(struct ticker *ticker);

/* Ends its signals but keeps the timer, so the thread need not be claimed. */
void timer_disarm(const struct ticker *ticker);

/* The kernel books each tick as user or system time. */
struct tick_counts {
    int64_t user_ns;
    int64_t system_ns;
};

/* Those since the last call. `tid` 0 is the caller. */
struct tick_counts ticker_count_ticks(struct ticker *ticker, int tid);

int64_t kernel_share_of(int64_t nanoseconds, struct tick_counts counts);

#endif
