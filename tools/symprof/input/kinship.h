/* Whether the writer of a file that has a likely name belongs with the process that was asked for.
 */
#ifndef SYMPROF_INPUT_KINSHIP_H
#define SYMPROF_INPUT_KINSHIP_H

#include "profile/profile.h"

enum kinship {
    UNRELATED,
    RELATED,
    OUT_OF_STEP, /* its window overlaps the one asked for, but is mostly another's */
};

/* Ranks of one job agree in these, as do processes that know of no job. */
bool has_same_job(const struct process *a, const struct process *b);

/* A process of the same run, or another rank that ran along with it. */
bool is_in_run(const struct process *root, const struct process *other);

/* Each process numbers its own windows, so time decides, and `has_same_number` only where that
 * leaves doubt. Sets the other's overrun_ns. */
enum kinship find_window_kinship(const struct process *root, struct process *other,
                                 bool has_same_number);

#endif
