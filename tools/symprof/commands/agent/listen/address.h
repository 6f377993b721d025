/* Where the agent listens, and under which names it answers. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_ADDRESS_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_ADDRESS_H

#include "commands/agent/options.h"

/* Returns a listening socket and says where it is, or ends symprof with a message. */
int listen_on(const char *address);

/* A web page can point its own name at this machine, and so read what a browser fetches from here.
 * Such a request bears that name in its Host header, which may be NULL. */
bool is_our_host(const struct listen_options *options, int connection, const char *header);

#endif
