/* Tells beforehand why a command will not load the library. */
#ifndef SYMPROF_COMMANDS_RECORD_TARGET_H
#define SYMPROF_COMMANDS_RECORD_TARGET_H

#include <stdbool.h>

struct obstacle {
    const char *explanation; /* NULL if there is none */
    bool forbids_preload;    /* the command's loader would complain of the library */
    bool yields_to_perf;     /* it can be sampled from outside */
};

/* The file that execvp would run, or NULL. */
const char *find_in_path(const char *command);

/* What raises this user's privileges on running the program, such as "is set-user-ID"; or NULL. */
const char *privilege_of(const char *path);

/* Follows a script to its interpreter. `path` may be NULL. Exits if `library` is not a library,
 * or lacks the heap profiler that is wanted. */
struct obstacle find_obstacle(const char *path, const char *library, bool wants_heap);

#endif
