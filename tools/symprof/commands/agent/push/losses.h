/* Reports the profiles that were not pushed: the first at once, and then a sum each minute. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_LOSSES_H
#define SYMPROF_COMMANDS_AGENT_PUSH_LOSSES_H

#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

/* Starts zeroed. */
struct losses {
    size_t total, unreported;
    int64_t from_ns, to_ns; /* what the unreported ones span */
    struct error why;       /* of the last of them */
    double quiet_until;
};

void losses_add(struct losses *losses, int64_t from_ns, int64_t to_ns, const char *why);
/* Reports if a report is due. */
void losses_report(struct losses *losses);
/* Reports the rest, and the total. */
void losses_finish(struct losses *losses);

#endif
