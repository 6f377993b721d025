/* Finds the files that the processes of a run may have written: NAME_PID, NAME_PID_N and their
 * parts. */
#ifndef SYMPROF_INPUT_SIBLINGS_H
#define SYMPROF_INPUT_SIBLINGS_H

#include <stdint.h>

#include "util/alloc.h"

/* Remembers the last folder listed, since a thousand ranks ask about the same one. Starts zeroed;
 * the owner frees `names.items`. */
struct folder_listing {
    const char *folder;
    string_list names;
};

/* Adds each once, by its finished name, in the order of their pids. `own_pid`, unless negative, is
 * that of the process that wrote `name`, which may itself be NAME_PID. */
void list_siblings(struct folder_listing *listing, const char *name, int64_t own_pid,
                   string_list *paths);

#endif
