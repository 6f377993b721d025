/* What the labels of a wall-clock sample say about its thread and its wait. */
#ifndef SYMPROF_PROFILE_WAIT_LABELS_H
#define SYMPROF_PROFILE_WAIT_LABELS_H

#include "format/wait_kind.h"
#include "profile/profile.h"

/* NOT_WAITING if the text is no kind's name. */
enum wait_kind wait_kind_named(const char *name);

/* Strings are "" and ids 0 where a label is absent. */
struct wait_facts {
    uint32_t process, thread; /* numbers that count from 0, and are unique in the profile */
    int64_t pid, tid;
    const char *program, *thread_name;
    bool is_timed;       /* it has a state, so it is of wall-clock time */
    enum wait_kind kind; /* WAITS_FOR_OTHER if it is blocked, and no label says why */
    bool has_kind;       /* a label says so */
    const char *lock;
    int64_t holder, cycle;
    bool is_holder_gone;
    const struct label *held_locks;
    size_t held_count;
};

struct wait_labels {
    struct wait_facts *sets; /* for each label set */
    struct key_table processes, threads;
};

void wait_labels_read(struct wait_labels *labels, const struct profile *profile);
void wait_labels_release(struct wait_labels *labels);

/* The number of a process's thread, or NO_ID if no label set has it. */
uint32_t wait_labels_thread(const struct wait_labels *labels, uint32_t process, int64_t tid);

#endif
