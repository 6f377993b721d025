/* Finds the files that the processes of a run may have written. After NAME come, where they apply:
 * .rank-R, _PID or _PID_N, a window's .K and again _PID or _PID_N, and .partP. */
#ifndef SYMPROF_INPUT_SIBLINGS_H
#define SYMPROF_INPUT_SIBLINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/alloc.h"

#define RANK_SUFFIX ".rank-"
#define SLURM_RANK_SUFFIX ".slurmid-"

/* Remembers the last folder listed, since a thousand ranks ask about the same one. Starts zeroed;
 * the owner frees `names.items`. */
struct folder_listing {
    const char *folder;
    string_list names;
};

/* These add each file once, by its finished name, in the order of their numbers. */

/* NAME_PID and the like. `own_pid`, unless negative, is that of the process that wrote `name`,
 * which may itself be NAME_PID. */
void list_siblings(struct folder_listing *listing, const char *name, int64_t own_pid,
                   string_list *paths);

/* NAME.rank-R. */
void list_ranks(struct folder_listing *listing, const char *name, string_list *paths);

/* For NAME.K: the windows of other processes and ranks, with any number, and their descendants. */
void list_windows(struct folder_listing *listing, const char *name, string_list *paths);

/* Whether this may follow NAME in the name of a file, live or finished. */
bool is_suffix_of_run(const char *text);

/* The R or the K in a file's name, or -1. */
int64_t rank_in_name(const char *path);
int64_t window_in_name(const char *path);

#endif
