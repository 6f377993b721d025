/* Starts a namer when one is needed, asks it, and ends it if it does not answer. */
#ifndef SYMPROF_COMMANDS_AGENT_NAMING_NAMER_PROCESS_H
#define SYMPROF_COMMANDS_AGENT_NAMING_NAMER_PROCESS_H

#include <sys/types.h>

#include "profile/profile.h"

/* Starts zeroed, but for the first three. */
struct namer_process {
    uid_t uid;
    gid_t gid;
    const char *symbol_path; /* may be NULL */

    pid_t pid;
    int channel;
    double rests_until; /* after a failure, on the monotonic clock */
};

/* Fills a zeroed profile with `request` and its names. `root` and `program` are descriptors or -1.
 * Says why if it fails. */
bool namer_ask(struct namer_process *namer, const struct profile *request, int root, int program,
               struct profile *answer);

void namer_stop(struct namer_process *namer);

#endif
