/* Records a run from outside it: by perf events, or by reading the stores that it has already. */
#ifndef SYMPROF_COMMANDS_RECORD_WITNESS_H
#define SYMPROF_COMMANDS_RECORD_WITNESS_H

#include "commands/record/request.h"
#include "commands/record/scratch.h"
#include "commands/record/store_window.h"
#include "outside/observer.h"
#include "util/descendants.h"

struct witness {
    struct observer *observer; /* one of these two */
    struct store_window *window;
    pid_t target;
    const char *saved_path; /* where the samples so far are kept; or NULL */
    int saved_fd;           /* locked, to show that the recording goes on */
    double next_chore;      /* a saving, or a reading of the stores */
};

struct witness witness_of_window(struct store_window *window);

/* For perf events. Fails, and leaves nothing to close, if the system refuses them. */
bool witness_open(struct witness *witness, const struct request *request, struct error *error);

/* Samples from perf events are saved there now and then, for reports during the recording or after
 * a kill. */
void witness_save_in(struct witness *witness, const struct scratch *scratch);

/* The first process is the target. `from_exec` is for a child that has yet to start its command. */
bool witness_begin(struct witness *witness, const pid_list *processes, bool from_exec,
                   struct error *error);

/* Call it before a child is reaped. */
void witness_read_clocks(struct witness *witness);

struct target_news witness_news(struct witness *witness);

/* Does what is due, and returns the seconds until it is to be called again. */
double witness_work(struct witness *witness);

/* Fills a zeroed profile, with names. */
void witness_finish(struct witness *witness, struct profile *profile);

/* Writes to that folder now, if there is one: the samples so far, or else what it has finished. */
void witness_keep(struct witness *witness, const struct profile *finished);

void witness_close(struct witness *witness);

#endif
