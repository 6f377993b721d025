/* Settles who may use the name of a live file, when several runs want it. */
#ifndef SAMPLER_OUTPUT_LIVE_NAME_H
#define SAMPLER_OUTPUT_LIVE_NAME_H

#include "format/live_writer.h"
#include "store/recording.h"

/* Reads the header of the live file of that name, and finds out about its writer. */
bool live_name_inspect(const char *name, struct live_header *header, enum writer_state *state);

/* Frees the name of the recording's live file, unless a running process has it. */
bool live_name_take_over(const struct recording *recording);

/* If another run has taken the name over, gives the recording a path of its own. */
void live_name_yield_if_taken(struct recording *recording);

#endif
