/* The lock under which profiles start, flush and stop. Its holder has signals blocked and calls
 * nothing that allocates, so a host may stop a profile from its own signal handler. */
#ifndef SAMPLER_CONTROL_LOCK_H
#define SAMPLER_CONTROL_LOCK_H

#include "base/sys.h"

struct control {
    signal_bits mask; /* to restore */
    int cancel_state;
    int saved_errno;
};

void control_enter(struct control *control);
void control_leave(const struct control *control);

enum { MAX_REQUESTED_ACTIONS = 2 };

/* For our own signal handlers, which must not queue for it: runs `action` under the lock, now if
 * the lock is free, or else in its holder. The action must keep errno. */
void control_request(void (*action)(void));

void control_reset_after_fork(void);

#endif
