/* Follows the lives of the target's threads and processes through the kernel's records. */
#ifndef SYMPROF_OUTSIDE_LIVES_H
#define SYMPROF_OUTSIDE_LIVES_H

#include "outside/events.h"
#include "outside/ledger.h"

struct lives {
    struct tasks tasks;
    struct events events;
    struct tally tally;
    struct ledger ledger;

    pid_t root;
    int64_t root_end_ns;     /* 0 while it lives */
    int64_t detached_ns;     /* the end of those that still live then */
    const char *root_became; /* the last program that it started by exec; or NULL */
    /* The CPU time of the root's ended descendants, and how much of that may be from before. */
    int64_t children_cpu_ns, earlier_cpu_ns;
    bool awaits_exec;    /* the root is still symprof's own child */
    bool lost_records;   /* since this was last cleared */
    int64_t last_period; /* of a sample of another event than time */
    ARRAY(struct throttling) throttled;
};

/* These add what they do not find, as /proc tells of it. */
struct traced_process *know_process(struct lives *lives, pid_t pid, int64_t now_ns);
struct traced_thread *know_thread(struct lives *lives, pid_t pid, pid_t tid, int64_t now_ns);

/* Takes in all records up to now. */
void lives_catch_up(struct lives *lives);

/* After an exec. */
void change_program(struct lives *lives, struct traced_process *process, const char *name,
                    int64_t time_ns);

void end_thread(struct traced_thread *thread, int64_t time_ns);

/* Closes the accounts of the threads that ended before that time, and of their processes. */
void remove_ended(struct lives *lives, int64_t before_ns);

#endif
