/* Runs the command as if symprof were not in between. */
#ifndef SYMPROF_COMMANDS_RECORD_COMMAND_H
#define SYMPROF_COMMANDS_RECORD_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "util/descendants.h"

struct outcome {
    bool started;
    int status;           /* as a shell reports it */
    int signal;           /* that ended the command, or 0 */
    bool timed_out;       /* the duration passed */
    bool by_keyboard;     /* Ctrl-C ended it */
    bool was_interrupted; /* symprof was asked to stop, whatever the command made of that */
    size_t left_running;  /* descendants that outlive it */
    pid_list exited; /* of it and the orphans, those that no signal ended; the caller frees it */
};

/* What symprof does beside waiting, while the command runs. */
struct companion {
    void (*before_exec)(struct companion *, pid_t child);
    /* Returns the seconds until it is to be called again. */
    double (*work)(struct companion *, const pid_list *strangers);
    void (*before_reaping)(struct companion *);
};

/* `companion` may be NULL. Afterwards the signals that it forwards stay blocked, so that none can
 * lose the profile. */
struct outcome run_command(char **command, double duration, struct companion *companion);

/* Whether a request to stop has come since run_command returned. */
bool is_interrupt_pending(void);

/* Ends this process by SIGINT, which is how a shell knows to stop its loop or script too. */
void pass_on_interrupt(void);

#endif
