/* What symprof agent was asked to do. No string in it is interned. */
#ifndef SYMPROF_COMMANDS_AGENT_OPTIONS_H
#define SYMPROF_COMMANDS_AGENT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "symbols/options.h"

struct agent_options {
    string_list profiles;
    double every; /* seconds */
    const char *live_folder, *state_folder;
    bool is_durable; /* the rounds go somewhere that outlasts the agent */
    bool tidies;     /* removes the files that it has read to their end */
    struct symbol_options symbols;

    const char *keep_folder;
    double keep_seconds;
    int64_t keep_bytes;
};

#endif
