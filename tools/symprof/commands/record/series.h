/* The profile that a recording saves: one run, or with --repeat all its runs so far. */
#ifndef SYMPROF_COMMANDS_RECORD_SERIES_H
#define SYMPROF_COMMANDS_RECORD_SERIES_H

#include "commands/record/output_name.h"
#include "profile/profile.h"

/* The command succeeded, but its profile could not be written, or lacks runs. As in env and
 * timeout. */
enum { STATUS_NOT_SAVED = 125 };

struct series {
    struct output_name output;
    long wanted, count, saved; /* runs */
    bool wants_heap;
    struct profile profile;
};

/* Reads the raw profiles in a folder into a zeroed profile, with names. */
bool load_run(struct profile *run, const char *folder, struct error *error);

/* Adds the next run, and releases it. A file is rewritten after each run, so that none is lost, and
 * a pipe is written after the last. */
bool series_add(struct series *series, struct profile *run, struct error *error);

/* After either has failed. The folder still holds the run. */
void series_lose_run(struct series *series, const char *folder, const struct error *error);

/* Writes what an early end has left unwritten, prints the summary, and releases the profile. */
bool series_end(struct series *series, struct error *error);

#endif
