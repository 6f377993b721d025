/* Finds the library, and sets up the environment that makes a command load it. */
#ifndef SYMPROF_COMMANDS_RECORD_PRELOAD_H
#define SYMPROF_COMMANDS_RECORD_PRELOAD_H

#include "commands/record/request.h"

const char *library_soname(const struct request *request);

/* The absolute path of the library that was asked for, or else of the one that belongs to this
 * symprof. Exits if there is none. */
const char *find_library(const struct request *request);

/* The loader splits LD_PRELOAD at spaces and colons, and has no way to quote them. */
bool fits_in_preload(const char *path);

/* Of those that the next function overrides, and that no option of record stands in for. */
void warn_of_ignored_settings(const struct request *request);

/* Changes this process's environment. With no `library`, nothing is added to LD_PRELOAD. */
void set_profiling_environment(const struct request *request, const char *library,
                               const char *raw_folder);

#endif
