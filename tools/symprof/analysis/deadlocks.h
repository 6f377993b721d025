/* Threads that wait for each other in a circle, or for a lock whose holder has ended. */
#ifndef SYMPROF_ANALYSIS_DEADLOCKS_H
#define SYMPROF_ANALYSIS_DEADLOCKS_H

#include "analysis/wait_results.h"
#include "profile/wait_labels.h"

/* How the sentence on a deadlock begins. */
#define DEADLOCK_NOTE "Deadlock in "

/* On one side, whatever the filters. The threads get no stacks. */
deadlock_list find_deadlocks(const struct report *report, const struct wait_labels *labels,
                             bool of_base);
void deadlocks_release(deadlock_list *deadlocks);

/* Such as "worker (1234)". */
const char *describe_thread(const char *name, int64_t tid);

#endif
