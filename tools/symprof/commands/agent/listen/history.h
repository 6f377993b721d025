/* The rounds of the last minutes, as pprof in memory. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_HISTORY_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_HISTORY_H

#include "commands/agent/round.h"
#include "input/parsing.h"

enum { HISTORY_MINUTES = 15 };

struct past_profile {
    enum stream stream;
    int64_t time_ns; /* it belongs to the last minutes if this does */
    struct bytes pprof;
};

/* Starts zeroed. */
struct history {
    ARRAY(struct past_profile) profiles; /* the oldest first */
    size_t size;
};

void history_add(struct history *history, const struct round *round);
void history_release(struct history *history);

bool history_has(const struct history *history, enum stream stream, long minutes);
/* `profile` starts zeroed. */
bool history_sum(const struct history *history, enum stream stream, long minutes,
                 struct profile *profile, struct error *error);

#endif
