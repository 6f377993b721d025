/* Repeated runs of the same work, which a numeric label tells apart. */
#ifndef SYMPROF_PROFILE_RUNS_H
#define SYMPROF_PROFILE_RUNS_H

#include "profile/profile.h"

/* Its unit is the same word, which sets it apart from a program's own label of that name. */
#define RUN_LABEL "run"

enum { MAX_RUNS = 100000 };

bool is_run_label(const struct label *label);

/* From 1, or 0 if the set has no number. */
int64_t run_number(const struct profile *profile, uint32_t labels);

/* The same for the samples of a process. Files from before timelines do not say. */
static inline int64_t run_number_of(const struct process *process)
{
    return process->run_number > 0 && process->run_number <= MAX_RUNS ? process->run_number : 0;
}

/* Makes a file's runs follow `earlier` others. With `is_one_run`, a file that has no numbers is the
 * next run. Returns the highest number that is now in use. */
int64_t renumber_runs(struct profile *file, int64_t earlier, bool is_one_run);

#endif
