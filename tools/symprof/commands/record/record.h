/* symprof record: runs a command under the library, and leaves one symbolized profile. */
#ifndef SYMPROF_COMMANDS_RECORD_RECORD_H
#define SYMPROF_COMMANDS_RECORD_RECORD_H

#include "commands/record/request.h"

/* Returns the exit status. */
int run_record(const struct request *request);

#endif
