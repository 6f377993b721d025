/* The files as a process sees them, which in a container are not ours. */
#ifndef SYMPROF_COMMANDS_AGENT_NAMING_SURROUNDINGS_H
#define SYMPROF_COMMANDS_AGENT_NAMING_SURROUNDINGS_H

#include <stdint.h>

#include "follow/origin.h"
#include "util/alloc.h"

/* Of one user's processes, by pid namespace, so that a process that has already ended can borrow a
 * relative's. Starts zeroed. */
struct root_folders {
    ARRAY(struct root_folder) known;
};

/* The descriptor of the process's root, which stays the list's; -1 if that is ours or unknown.
 * Unless `is_needed`, one that was looked up lately will do. */
int find_root_folder(struct root_folders *roots, const struct origin *origin, int64_t pid_namespace,
                     bool is_needed);

/* An open root keeps its mounts alive, so this closes those that no process has confirmed lately.
 */
void root_folders_expire(struct root_folders *roots);
void root_folders_release(struct root_folders *roots);

/* The program that the process runs, even if it has been replaced on disk; or -1. */
int open_program(const struct origin *origin);

#endif
