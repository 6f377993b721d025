/* Where the agent remembers what it has taken, if the user has not said. */
#ifndef SYMPROF_COMMANDS_AGENT_STATE_FOLDER_H
#define SYMPROF_COMMANDS_AGENT_STATE_FOLDER_H

#include "commands/agent/options.h"

/* The same for the same profiles, and never freed. Ends symprof if there is no place for it. */
const char *default_state_folder(const struct agent_options *options);

#endif
