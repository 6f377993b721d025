/* Sums the waits for each lock. */
#ifndef SYMPROF_ANALYSIS_LOCKS_H
#define SYMPROF_ANALYSIS_LOCKS_H

#include "analysis/wait_context.h"

/* Costliest first. Each points to the first of the series that is its own. */
lock_list find_locks(const struct wait_context *context, const stall_list *stalls);
void locks_release(lock_list *locks);

#endif
