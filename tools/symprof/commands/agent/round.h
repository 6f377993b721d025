/* What the programs that are followed did in one stretch of time. */
#ifndef SYMPROF_COMMANDS_AGENT_ROUND_H
#define SYMPROF_COMMANDS_AGENT_ROUND_H

#include "profile/stretches.h"

struct round {
    int64_t start_ns, end_ns; /* from the Unix epoch. Each round starts where the last one ended. */
    /* The agent's first round, which holds what happened before it started, and may be days long.
     */
    bool is_backlog;
    /* With names and all labels, as --proto saves them. One that no process fed has no types. The
     * heap's has Go's four: what was allocated in the round, and what is in use at its end. */
    struct profile profiles[STREAMS];
};

#endif
