/* What symprof agent was asked to do. No string in it is interned. */
#ifndef SYMPROF_COMMANDS_AGENT_OPTIONS_H
#define SYMPROF_COMMANDS_AGENT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "symbols/options.h"

/* Strings are NULL, and lists empty, when not given. */
struct listen_options {
    const char *address, *source_folder;
    string_list hosts;
};

struct push_options {
    const char *url, *service, *tenant, *user, *secret_file, *ca_file;
    string_list labels, split_by;
    double timeout; /* seconds */
    int64_t spool_bytes;
};

struct agent_options {
    string_list profiles;
    double every; /* seconds */
    const char *live_folder, *state_folder;
    bool tidies; /* removes the files that it has read to their end */
    struct symbol_options symbols;

    const char *keep_folder;
    double keep_seconds;
    int64_t keep_bytes;

    struct listen_options listen;
    struct push_options push;
};

#endif
