/* symprof agent: follows running programs, and hands each round to the outlets. */
#ifndef SYMPROF_COMMANDS_AGENT_AGENT_H
#define SYMPROF_COMMANDS_AGENT_AGENT_H

#include "commands/agent/options.h"

/* Runs until SIGTERM, SIGINT or SIGHUP. Returns the exit status. */
int run_agent(const struct agent_options *options);

#endif
