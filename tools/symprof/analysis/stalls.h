/* Joins long waits that happened together, and then those that had one cause. */
#ifndef SYMPROF_ANALYSIS_STALLS_H
#define SYMPROF_ANALYSIS_STALLS_H

#include "analysis/wait_context.h"

/* By their longest. */
stall_list group_stalls(const struct wait_context *context, const unbroken_waits *waits);
void stalls_release(stall_list *stalls);

#endif
