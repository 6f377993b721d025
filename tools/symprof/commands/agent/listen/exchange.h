/* From one request to its answer, which may have to wait for time to pass or for a page. No part of
 * a request is ever used as a path, or repeated in an answer. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_EXCHANGE_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_EXCHANGE_H

#include "commands/agent/listen/answers.h"
#include "commands/agent/listen/page.h"
#include "commands/agent/listen/pulls.h"

/* What answers are made from. */
struct site_content {
    struct follower *follower;
    struct history history;
    char *source_folder;
    size_t waiting_pulls, page_jobs;
};

/* Starts zeroed. */
struct exchange {
    struct pull pull;
    struct page_job job;
    double seconds; /* after which exchange_finish is due; or sooner, if the job is over */
};

/* The answer's status is 0 if it has to wait. */
struct answer exchange_begin(struct exchange *exchange, struct site_content *content,
                             struct MHD_Connection *connection, const char *path);

/* Either of these ends the wait. */
struct answer exchange_finish(struct exchange *exchange, struct site_content *content);
void exchange_abandon(struct exchange *exchange, struct site_content *content);

#endif
