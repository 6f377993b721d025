/* The wall source's part of a thread's record, and what one round of the watcher shares. */
#ifndef SAMPLER_SOURCES_WALL_WALL_THREAD_H
#define SAMPLER_SOURCES_WALL_WALL_THREAD_H

#include "base/proc.h"
#include "sources/charge.h"
#include "sources/ticks/sampler.h"

struct visits {
    int64_t accounted_until_ns;
    int64_t cpu_ns;       /* the CPU clock at the last look */
    int64_t running_ns;   /* the CPU clock at the start, plus what was taken for running */
    uint32_t last_ran_ms; /* when a look last found that it had run */
    uint32_t tally;       /* of the stack that it is blocked in, while cpu_ns holds; or 0 */
    unsigned tally_serial;
    uint8_t walks;
    bool needs_new_walk; /* a dlclose got in the way of the last one, or its labels have changed */
    bool was_visited;
};

/* The thread's wait for a core, by the kernel's count. */
struct readiness {
    int64_t delay_ns;     /* at the last reading */
    int64_t untaken_ns;   /* the part of it that no visit has charged */
    struct span unplaced; /* what has been taken, and waits until a stack of the thread is known */
};

enum { MAX_NOTED_LOCKS = 4, NAMED_HOLDERS = 16, TIMED_HOLDS = 64 };

/* A lock that the thread has lately been seen to hold or to wait for. */
struct noted_lock {
    struct futex futex;
    uint32_t seen_ms;
    bool was_held; /* when the thread's last stack was taken */
};

struct wall_thread {
    struct ticker ticker;
    struct visits visits;
    struct readiness readiness;
    struct wait wait; /* while visits.tally is set */
    struct latest_wait latest_wait;
    struct spans spans;  /* of the running time that its next tick will take */
    uint32_t last_tally; /* of its last sample on a tick, or 0 */
    unsigned last_tally_serial;
    struct noted_lock locks[MAX_NOTED_LOCKS];
    int named_holders[NAMED_HOLDERS];
};

_Static_assert(sizeof(struct wall_thread) <= LAST_PART_SIZE, "it fits its part");

static inline struct wall_thread *wall_thread_of(struct thread *thread)
{
    return thread_part(thread, PART_WALL);
}

static inline int64_t cpu_ns_of(const struct thread *thread)
{
    return sys_clock_ns(thread_clock(thread->tid, CPU_CLOCK_EXACT));
}

/* Good for differences only. */
static inline uint32_t milliseconds(int64_t nanoseconds)
{
    return (uint32_t)(nanoseconds / 1000000);
}

/* Since when a lock has been seen with one holder. */
struct hold {
    uintptr_t word;
    int holder;
    uint32_t since_ms;
};

struct wall_round {
    int64_t now_ns;
    int64_t since_last_ns;
    int64_t starved_until_ns; /* before it, some thread has lately had to wait for a core */
    unsigned doubts_left;     /* how many more sleepers may be asked whether they were woken */
    struct thread *overdue;   /* set by a visit: another thread that should have one soon */
    struct hold holds[TIMED_HOLDS];
    struct other_thread_memory memory;
};

/* Names the thread's folder in /proc. */
struct task_folder {
    char path[PROC_PATH_SIZE];
};

static inline struct task_folder folder_of(const struct thread *thread)
{
    struct task_folder folder;

    proc_task_path(folder.path, thread->tid, "");
    return folder;
}

#endif
