/* What --pid means for the base of a comparison, whose processes had other ids. */
#ifndef SYMPROF_INPUT_BASE_PROCESSES_H
#define SYMPROF_INPUT_BASE_PROCESSES_H

#include "profile/profile.h"

/* Adds to `sum`, which holds the chosen processes of the new side, their like in `base`: those that
 * `pids` lists too, or else as many of the same programs. Releases `base`. */
bool add_base_processes(struct profile *sum, struct profile *base, const struct key_table *pids,
                        struct error *error);

#endif
