/* Makes the page of --html for the last minutes. A child process does it, so that a large page
 * delays no round and leaves nothing in the agent's memory. */
#ifndef SYMPROF_COMMANDS_AGENT_LISTEN_PAGE_H
#define SYMPROF_COMMANDS_AGENT_LISTEN_PAGE_H

#include <sys/types.h>

#include "commands/agent/listen/history.h"

struct page_request {
    enum stream stream;
    long minutes;
    const char *source_folder; /* the only place that source may come from; NULL for none */
};

/* Starts zeroed. */
struct page_job {
    pid_t child;
    int outcome; /* can be read once the job is over */
    int page;
};

bool page_job_start(struct page_job *job, const struct history *history,
                    const struct page_request *request, struct error *error);
/* Returns a descriptor of the page, which the caller closes, or -1 if it is not ready or failed. */
int page_job_take(struct page_job *job, struct error *error);
/* Ends the child if it still runs. */
void page_job_release(struct page_job *job);

#endif
