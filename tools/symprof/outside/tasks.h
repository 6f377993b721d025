/* The processes and threads that are being sampled. Times are those of CLOCK_MONOTONIC. */
#ifndef SYMPROF_OUTSIDE_TASKS_H
#define SYMPROF_OUTSIDE_TASKS_H

#include "outside/address_space.h"
#include "outside/code_files.h"
#include "waits/wait.h"

struct traced_process {
    pid_t pid;
    size_t threads; /* with those that have ended, until they are removed */
    int64_t end_ns; /* of the last that was removed */
    struct address_space space;
    bool knows_stack; /* it has been read since the program was seen to run */
    const char *root; /* as hold_root gives it */

    /* Of the program that it runs now. */
    struct process facts;
    uint32_t record;           /* its place among the profile's processes, once it has any time */
    struct code_file *program; /* or NULL */

    int64_t first_cpu_ns, cpu_ns; /* its clock when it was first seen, and at the last reading */
    int64_t charged_ns;           /* of its CPU time, to all its threads and programs */
    bool is_idle;                 /* no thread ran between the last two readings */
};

/* See outside/ledger.h. */
struct thread_ledger {
    struct thread_times first, latest;
    int64_t read_at_ns;
    bool is_settled;       /* with the latest reading */
    int64_t charged_ns;    /* of its CPU time */
    int64_t owed_ns;       /* to be spread over its next samples; may be negative */
    uint32_t last_stack;   /* and mode, of its last sample in this program */
    const char *last_mode; /* NULL if it has had none */
    int64_t counted;       /* by its events over its whole life, which they tell as it ends */
};

/* See outside/waiting.h. */
struct thread_waiting {
    bool is_blocked, continues; /* in the last round; and it had been since the one before */
    /* Of the last wait that it was seen in. */
    struct wait wait;
    uint32_t stack;
    unsigned tables_version;
    struct thread_times times;
    int64_t first_seen_ns, seen_ns;
    pid_t holder;        /* which `wait` does not always name */
    bool holder_lingers; /* it was the same in the round before */
    pid_t named[8];      /* the first holders that it waited for */

    int64_t charged_ns, ready_ns; /* off its core; and of that, waiting for one */
    struct futex held[4];         /* while others wait */
    size_t held_count;
    pid_t inner_tid; /* in its own namespace; 0 until that is needed */
};

/* A thread that is born during the attaching may inherit events and be given its own too. On each
 * processor, the first that is heard of counts. */
struct heard_event {
    int cpu;
    uint64_t id;
};

struct traced_thread {
    pid_t tid;
    struct traced_process *process;
    const char *name;
    int64_t start_ns, end_ns; /* the end is 0 while it lives */
    enum { TID_UNDECIDED, TID_SHOWN, TID_LEFT_OUT } tid_label;
    ARRAY(struct heard_event) heard;
    size_t cpus_sampled_on;
    struct thread_ledger ledger;
    uint32_t last_stack; /* or NO_ID */
    size_t last_event;   /* its number in the timeline, from 1 */
    struct thread_waiting waiting;
};

/* Starts zeroed. */
struct tasks {
    ARRAY(struct traced_process *) processes; /* by pid */
    ARRAY(struct traced_thread *) threads;    /* by tid */
    struct code_files files;
    size_t files_in_use; /* when that was last counted */
};

/* NULL if there is none. */
struct traced_process *find_process(const struct tasks *tasks, pid_t pid);
struct traced_thread *find_thread(const struct tasks *tasks, pid_t tid);

/* A process that was just forked from `parent`; or, if that is NULL, one that /proc tells of. */
struct traced_process *add_process(struct tasks *tasks, pid_t pid,
                                   const struct traced_process *parent);

/* The same for a thread that `creator` has just started. */
struct traced_thread *add_thread(struct tasks *tasks, struct traced_process *process, pid_t tid,
                                 const struct traced_thread *creator, int64_t now_ns);

/* Call it before a walk. During an exec, /proc does not yet have the final answer. */
void read_first_stack(struct traced_process *process);

/* Reads the process's mappings from /proc. */
void read_mappings(struct tasks *tasks, struct traced_process *process);
void add_mapping(struct tasks *tasks, struct traced_process *process,
                 const struct mapped_range *range);

/* Whether /proc shows that it has made an exec. */
bool runs_another_program(const struct traced_process *process);

/* After an exec. */
void begin_program(struct tasks *tasks, struct traced_process *process, const char *name);

/* A thread that execs takes its process's id, which no other thread may have. */
void renumber_thread(struct tasks *tasks, struct traced_thread *thread, pid_t tid);

/* Whether the thread's records of this event count. */
bool hears_event(struct traced_thread *thread, int cpu, uint64_t id);

void remove_thread(struct tasks *tasks, struct traced_thread *thread);
void remove_process(struct tasks *tasks, struct traced_process *process);

/* All threads and processes must have been removed. */
void tasks_release(struct tasks *tasks);

#endif
