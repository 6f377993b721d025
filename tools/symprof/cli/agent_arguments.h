/* Parses the command line of symprof agent. */
#ifndef SYMPROF_CLI_AGENT_ARGUMENTS_H
#define SYMPROF_CLI_AGENT_ARGUMENTS_H

#include "commands/agent/options.h"

/* argv[0] is "agent". Exits after --help or a mistake. */
void parse_agent_arguments(int argc, char **argv, struct agent_options *options);

#endif
