/* Rebuilds a library's file from a process that has it loaded, for one that is no longer on disk.
 */
#ifndef SYMPROF_OUTSIDE_REBUILT_FILE_H
#define SYMPROF_OUTSIDE_REBUILT_FILE_H

#include "outside/proc_files.h"

/* A descriptor, or -1. The file has the code, the unwind data, the build id and the exported
 * symbols. `code` is one of its ranges. */
int rebuild_file(pid_t pid, const struct mapped_range *code);

#endif
