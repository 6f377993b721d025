/* Decides which run each file belongs to. With --runs, each name is one more. */
#ifndef SYMPROF_INPUT_RUN_COUNTER_H
#define SYMPROF_INPUT_RUN_COUNTER_H

#include "profile/profile.h"

struct counted_file {
    const char *path;
    int64_t earlier_runs;
};

/* Starts zeroed, but for `each_name_is_a_run`. One serves both sides of a comparison. */
struct run_counter {
    bool each_name_is_a_run;
    bool of_base;
    string_list runs;      /* of this side so far, each by the name that it came from */
    const char *name;      /* that is being read */
    int64_t earlier_runs;  /* than that name's */
    bool has_begun_name;   /* and none of its files has been counted */
    bool has_warned;       /* that snapshots are summed */
    struct key_table keys; /* of the recordings, process trees and jobs that have been seen */
    ARRAY(struct counted_file) files; /* the first for each key */
};

void run_counter_begin_side(struct run_counter *counter, bool of_base);
void run_counter_begin_name(struct run_counter *counter, const char *name);

/* Numbers the samples of a file that has just been read. Fails if they would count as two runs. */
bool run_counter_add(struct run_counter *counter, struct profile *file, const char *path,
                     struct error *error);

/* Once a side has been added to `sum`, as its base or not. */
void warn_of_empty_runs(const struct run_counter *counter, const struct profile *sum, bool as_base);

void run_counter_release(struct run_counter *counter);

#endif
