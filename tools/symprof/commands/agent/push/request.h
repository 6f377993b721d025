/* The body of a request to Pyroscope's push.v1.PusherService/Push. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_REQUEST_H
#define SYMPROF_COMMANDS_AGENT_PUSH_REQUEST_H

#include "commands/agent/push/series.h"
#include "input/parsing.h"

/* Dates the profile `time_ns`. The caller frees the data. Tells how many stacks were folded. */
struct bytes encode_push_request(struct series *series, enum stream stream,
                                 const struct profile *profile, int64_t time_ns, size_t *folded);

#endif
