/* Builds a profile's timeline (profile/events.h), and carries it through merges. */
#ifndef SYMPROF_PROFILE_TIMELINE_H
#define SYMPROF_PROFILE_TIMELINE_H

#include "profile/profile.h"

/* The newest are kept. The same limit holds for heap levels. */
enum { MAX_EVENTS = 1 << 22 };

static inline bool keeps_timeline(const struct process *process)
{
    return process->timeline_ns >= 0;
}

/* Says that the process keeps a timeline, and began at this time. */
void timeline_begin(struct process *process, int64_t time_ns);

/* Says that it keeps none. */
void timeline_forget(struct process *process);

/* Fails if sums over the weights could overflow. */
bool timeline_add_event(struct profile *profile, struct event event, struct error *error);
void timeline_add_heap_level(struct profile *profile, struct heap_level level);

/* Before `part` is added to `sum`: corrects its times by the monotonic clock, in case the date was
 * changed during their run, and remembers when its runs began. */
void timeline_align(struct profile *sum, struct profile *part, bool as_base);

/* Adds the events and levels of `part`, whose samples and processes have these ids in `sum`. */
bool timeline_merge(struct profile *sum, const struct timeline *part, const uint32_t *samples,
                    const uint32_t *processes, struct error *error);

/* After the last merge: gives each process the origin of its run, and applies MAX_EVENTS. */
void timeline_settle(struct profile *profile);

#endif
