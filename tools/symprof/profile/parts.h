/* A writer whose store is full moves on to a fresh one. Its parts are joined into one process. */
#ifndef SYMPROF_PROFILE_PARTS_H
#define SYMPROF_PROFILE_PARTS_H

#include "profile/profile.h"

/* Adds the facts of another part, earlier or later. */
void process_join_part(struct process *process, const struct process *part);

/* Whether some part before the last one read is missing. */
static inline bool lacks_earlier_parts(const struct process *process)
{
    return process->parts_read > 0 && process->parts_read < process->last_part;
}

#endif
