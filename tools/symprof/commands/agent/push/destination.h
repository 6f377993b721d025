/* Sets up libcurl for the server that the options name. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_DESTINATION_H
#define SYMPROF_COMMANDS_AGENT_PUSH_DESTINATION_H

#include <curl/curl.h>

#include "commands/agent/options.h"

/* Ends symprof with a message if they are wrong. Returns the headers, which the caller frees after
 * the handle. */
struct curl_slist *aim_at_server(CURL *curl, const struct push_options *options, bool has_secret);

#endif
