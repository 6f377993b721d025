/* Finds and names the processes that a note is about. */
#ifndef SYMPROF_ANALYSIS_CULPRITS_H
#define SYMPROF_ANALYSIS_CULPRITS_H

#include "analysis/figures.h"
#include "analysis/totals.h"

/* The processes to which something applies. */
struct culprits {
    const struct process *busiest;
    const char *names;      /* such as "process 12 (make) and 3 more" */
    struct figure share;    /* of the sampled time */
    int64_t time_ns;        /* their CPU time, or their samples' if that is more */
    int64_t all_sampled_ns; /* of the whole side */
    bool matters;    /* by that share, or because the run began there in more than a wrapper */
    bool stands_out; /* the same, by a share ten times as large */
};

typedef bool process_test(const struct profile *profile, const struct process *process);

struct culprits find_culprits(const struct report *report, const struct totals *totals,
                              process_test *test);

/* A test that the notes on time and on the heap both use. */
bool has_unsaved_children(const struct profile *profile, const struct process *process);

#endif
