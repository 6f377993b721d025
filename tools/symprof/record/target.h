/* Tells beforehand why a command will not load the library. */
#ifndef SYMPROF_RECORD_TARGET_H
#define SYMPROF_RECORD_TARGET_H

#include <stdbool.h>

struct obstacle {
    const char *explanation; /* NULL if there is none */
    bool forbids_preload;    /* the command's loader would complain of the library */
};

/* Looks the command up in PATH, and follows a script to its interpreter. Exits if `library` is not
 * a library. */
struct obstacle find_obstacle(const char *command, const char *library);

#endif
