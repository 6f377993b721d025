/* symprof record -p: profiles a process that is running already, and leaves it as it was. */
#ifndef SYMPROF_COMMANDS_RECORD_ATTACH_H
#define SYMPROF_COMMANDS_RECORD_ATTACH_H

#include "commands/record/request.h"

/* Returns the exit status. */
int run_attach(const struct request *request);

#endif
