/* The profile that a recording saves: one run, or with --repeat all its runs so far. */
#ifndef SYMPROF_COMMANDS_RECORD_SERIES_H
#define SYMPROF_COMMANDS_RECORD_SERIES_H

#include "commands/record/descendants.h"
#include "commands/record/output_name.h"
#include "profile/profile.h"

struct series {
    struct output_name output;
    long wanted, count, saved; /* runs */
    bool wants_heap;
    struct profile profile;
};

/* Adds the raw profiles in a folder as the next run. `exited` is as in struct outcome. A file is
 * rewritten after each run, so that none is lost, and a pipe is written after the last. */
bool series_add(struct series *series, const char *folder, const pid_list *exited,
                struct error *error);

/* Writes what an early end has left unwritten, prints the summary, and releases the profile. */
bool series_end(struct series *series, struct error *error);

#endif
