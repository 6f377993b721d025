/* --listen: an HTTP server that runs inside the agent's loop, and never waits for a client. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_LISTEN_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_LISTEN_H

#include "commands/agent/follower.h"
#include "commands/agent/outlet.h"

struct outlet *open_listener(const struct agent_options *options, struct follower *follower);

#endif
