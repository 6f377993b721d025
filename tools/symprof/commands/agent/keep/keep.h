/* --keep: writes each round to a folder, within limits of age and size. */
#ifndef SYMPROF_COMMANDS_AGENT_KEEP_KEEP_H
#define SYMPROF_COMMANDS_AGENT_KEEP_KEEP_H

#include "commands/agent/follower.h"
#include "commands/agent/outlet.h"

struct outlet *open_keeper(const struct agent_options *options, struct follower *follower);

#endif
