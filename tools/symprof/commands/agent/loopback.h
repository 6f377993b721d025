/* Whether an address is one that only this machine can reach. */
#ifndef SYMPROF_COMMANDS_AGENT_LOOPBACK_H
#define SYMPROF_COMMANDS_AGENT_LOOPBACK_H

#include <netdb.h>
#include <stdbool.h>

bool is_loopback(const struct sockaddr_storage *address);

/* A host as a URL has it, with IPv6 in brackets. Neither asks DNS. */
bool read_numeric_host(const char *host, struct sockaddr_storage *address);
bool names_loopback(const char *host);

#endif
