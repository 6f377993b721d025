/* Has a witness record a command: from its exec, or once --delay has passed. */
#ifndef SYMPROF_COMMANDS_RECORD_ESCORT_H
#define SYMPROF_COMMANDS_RECORD_ESCORT_H

#include "commands/record/command.h"
#include "commands/record/witness.h"

struct escort {
    struct companion companion; /* for run_command */
    struct witness *witness;
    const struct request *request;
    pid_t child;
    double start; /* of the recording, on the monotonic clock */
    enum { ESCORT_WAITS, ESCORT_RECORDS, ESCORT_FAILED } state;
};

struct escort escort_of(struct witness *witness, const struct request *request);

#endif
