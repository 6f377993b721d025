/* The token or password that pushes carry. No message may show any part of it. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_SECRET_H
#define SYMPROF_COMMANDS_AGENT_PUSH_SECRET_H

#include "commands/agent/options.h"
#include "util/error.h"

#define SECRET_VARIABLE "SYMPROF_PUSH_SECRET"

enum { MAX_SECRET_SIZE = 8192 };

struct secret {
    const char *path;               /* NULL if it came from the environment */
    char text[MAX_SECRET_SIZE + 1]; /* "" if there is none */
};

/* Takes it out of the environment, or reads its file. Ends symprof with a message on failure. */
void secret_open(struct secret *secret, const struct push_options *options);

/* Reads the file again, since tokens are replaced while the agent runs. */
bool secret_refresh(struct secret *secret, struct error *error);

/* Whether `text` has a run of characters in common with `secret`. A server may echo it cut short,
 * or with some characters escaped. */
bool repeats_part_of(const char *text, const char *secret);

#endif
