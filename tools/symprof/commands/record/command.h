/* Runs the command as if symprof were not in between. */
#ifndef SYMPROF_COMMANDS_RECORD_COMMAND_H
#define SYMPROF_COMMANDS_RECORD_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "commands/record/descendants.h"

struct outcome {
    bool started;
    int status;          /* as a shell reports it */
    int signal;          /* that ended the command, or 0 */
    bool timed_out;      /* the duration passed */
    bool by_keyboard;    /* Ctrl-C ended it */
    size_t left_running; /* descendants that outlive it */
    pid_list exited; /* of it and the orphans, those that no signal ended; the caller frees it */
};

/* Afterwards the signals that it forwards stay blocked, so that none can lose the profile. */
struct outcome run_command(char **command, double duration);

/* Ends this process by SIGINT, which is how a shell knows to stop its loop or script too. */
void pass_on_interrupt(void);

#endif
