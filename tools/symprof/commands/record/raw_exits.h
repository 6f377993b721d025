/* A process that exits by a raw system call leaves the same file as one that was killed. Only
 * whoever waited for it knows which it was. */
#ifndef SYMPROF_COMMANDS_RECORD_RAW_EXITS_H
#define SYMPROF_COMMANDS_RECORD_RAW_EXITS_H

#include "profile/profile.h"
#include "util/descendants.h"

/* Gives END_RAW_EXIT to those of `exited` whose profiles were left open. */
void mark_raw_exits(struct profile *profile, const pid_list *exited);

#endif
