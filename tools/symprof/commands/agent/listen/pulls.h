/* The profiles under /debug/pprof, as Go's net/http/pprof gives them. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_PULLS_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_PULLS_H

#include "commands/agent/follower.h"
#include "input/parsing.h"

struct endpoint {
    const char *path;
    const char *help;   /* NULL if the index leaves it out */
    enum stream stream; /* STREAMS for what only Go has: those are always empty */
    const char *type;   /* the default sample type */
    const char *const *dropped_labels;
};

/* Ends with a row whose path is NULL. */
extern const struct endpoint endpoints[];

/* The seconds that a request waits unless it says otherwise; 0 for an answer at once. */
long default_seconds(const struct endpoint *endpoint);

/* Starts zeroed. */
struct pull {
    const struct endpoint *endpoint;
    int64_t start_ns;
    struct tap *tap;
    struct bytes heap_before;
};

/* `is_timed` asks for what happens between now and the end. */
void pull_begin(struct pull *pull, struct follower *follower, const struct endpoint *endpoint,
                bool is_timed);
/* Gives gzipped pprof, whose data the caller frees. */
bool pull_end(struct pull *pull, struct follower *follower, struct bytes *pprof,
              struct error *error);
void pull_release(struct pull *pull);

#endif
