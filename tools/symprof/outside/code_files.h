/* Finds the very files that a process has mapped, though it has another root, or they have been
 * deleted or replaced. */
#ifndef SYMPROF_OUTSIDE_CODE_FILES_H
#define SYMPROF_OUTSIDE_CODE_FILES_H

#include "outside/proc_files.h"
#include "profile/profile.h"

/* Starts zeroed. */
struct code_files {
    ARRAY(struct code_file *) all;
    struct key_table identities;
    ARRAY(struct code_file *) latest; /* by identity */
    struct key_table root_identities;
    ARRAY(int) roots; /* descriptors, by identity */
};

/* A path for the process's root that outlasts the process; "" if it is our own. NULL if unknown. */
const char *hold_root(struct code_files *files, pid_t pid);

/* NULL for generated code. `root` is the last that hold_root gave for the process. */
struct code_file *find_code_file(struct code_files *files, pid_t pid, const char *root,
                                 const struct mapped_range *range);

/* Closes those that are neither marked as mapped nor in the profile, and clears the marks. */
void drop_unused_files(struct code_files *files);

/* Gives each of the profile's mappings its file, if that is among these. */
void lead_to_files(const struct code_files *files, struct profile *profile);

void code_files_release(struct code_files *files);

#endif
