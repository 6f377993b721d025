/* --push: sends each round to Pyroscope. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_PUSH_H
#define SYMPROF_COMMANDS_AGENT_PUSH_PUSH_H

#include "commands/agent/follower.h"
#include "commands/agent/outlet.h"

struct outlet *open_pusher(const struct agent_options *options, struct follower *follower);

#endif
