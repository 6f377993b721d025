/* What analysis/waits.h finds. Strings are interned, and "" when unknown. Times are those of
 * analysis/tracks.h. */
#ifndef SYMPROF_ANALYSIS_WAIT_RESULTS_H
#define SYMPROF_ANALYSIS_WAIT_RESULTS_H

#include "analysis/caller_tree.h"

/* Innermost first, with no parents and no costs. */
typedef ARRAY(struct caller) call_path;

/* What some threads of one name were doing for a part of the time. */
struct activity_share {
    const char *thread;  /* "" if their names differ */
    int64_t tid;         /* 0 if there were several */
    call_path path;      /* the user's own frames, or all where none is the user's */
    const char *wait;    /* WAIT_*, or "" for running, or NULL for a mixture of small things */
    const char *through; /* the library function that the innermost frame called */
    const char *absence; /* if a holder has no samples: why, as in "had ended"; otherwise NULL */
    int64_t value;
    uint32_t sample; /* the heaviest of the profile's samples in it; NO_ID with an absence */
};

/* Heaviest first. */
typedef ARRAY(struct activity_share) activity_list;

/* Who held a lock. All values are time that its waiters lost, and they add up to that. */
struct holders {
    activity_list known;
    int64_t unknown;
    const char *why_unknown; /* a clause, if `unknown` is not 0 */
    /* Filters chose among the waits, and no events tell which of a holder's work delayed those. */
    bool is_blurred;
};

/* Some threads that waited together, without a break. The times are those of the longest wait. */
struct stall {
    int64_t start_ns, length_ns;
    int64_t lost_ns; /* by all the threads */
    uint32_t threads;
    const char *thread;
    int64_t pid, tid, holder_tid; /* the last is 0 if unknown */
    uint32_t sample;              /* the profile's */
};

/* Stalls with one cause. */
struct stall_series {
    const char *wait;           /* WAIT_* */
    const char *lock;           /* the value of LABEL_WAIT_ON, or "" */
    ARRAY(struct stall) stalls; /* longest first */
    int64_t lost_ns;
    /* If the first `recurring` stalls are of like length and come at regular intervals. Else 0. */
    size_t recurring;
    int64_t interval_ns;
    call_path stack;        /* of the longest, with every frame */
    struct holders holders; /* of a lock, during these stalls */
    call_path holder_stack; /* of the first known holder's heaviest sample, with every frame */
};

typedef ARRAY(struct stall_series) stall_list;

/* One lock, or several lesser ones that were waited for at the same place. */
struct contended_lock {
    const char *name;   /* for showing */
    string_list labels; /* its values of LABEL_WAIT_ON; none for locks with no known address */
    uint32_t instances; /* each process has its own */
    int64_t pid;        /* 0 if they are in several processes */
    uint32_t threads;   /* that waited */
    struct cost cost;   /* the time lost */
    int64_t longest_ns; /* of one unbroken wait; 0 without events */
    int64_t longest_start_ns;
    activity_list waiters;
    struct holders holders;
    const struct stall_series *stalls; /* its worst, or NULL */
};

typedef ARRAY(struct contended_lock) lock_list;

/* A thread that waits for a lock which will never be released, or joins such a thread. */
struct stuck_thread {
    const char *thread, *lock; /* no lock, for a join */
    int64_t tid, holder_tid;
    int64_t value;   /* how long it was seen so */
    uint32_t sample; /* the profile's */
    call_path stack; /* with every frame */
};

struct deadlock {
    /* Otherwise the threads all wait for one lock, whose holder has ended. */
    bool is_cycle;
    int64_t pid;
    const char *program;
    ARRAY(struct stuck_thread) threads; /* in a cycle, each waits for the next */
    const char *sentence;               /* says all but the stacks */
};

typedef ARRAY(struct deadlock) deadlock_list;

#endif
