/* What the system lets us see of other processes, and what to do where it does not. */
#ifndef SYMPROF_OUTSIDE_PERMISSIONS_H
#define SYMPROF_OUTSIDE_PERMISSIONS_H

#include <sys/types.h>

#include "outside/event_kinds.h"
#include "util/error.h"

/* Whether perf events may be opened at all. */
bool may_use_perf(struct error *error);

/* These two need that. The first is for samples that fall in the kernel. */
bool may_sample_kernel(struct error *error);
bool may_count(const struct counted_event *event, struct error *error);

/* Whether it is a live process whose mappings we may read. */
bool may_inspect(pid_t pid, struct error *error);

/* For a process whose events have ended: whether it lives on, having gained privileges. */
bool is_out_of_reach(pid_t pid);

/* Whether we may also read where its threads wait. */
bool may_read_threads(pid_t pid, struct error *error);

/* Explains why an event could not be opened on a process that may be inspected. */
bool fail_to_open_event(pid_t pid, int cause, struct error *error);

#endif
