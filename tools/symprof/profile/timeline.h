/* Builds a profile's timeline (profile/events.h), and carries it through merges. */
#ifndef SYMPROF_PROFILE_TIMELINE_H
#define SYMPROF_PROFILE_TIMELINE_H

#include "profile/profile.h"

/* For errors and notes. */
#define HOW_TO_KEEP_TIMELINE "Record with symprof record, or set CPUPROFILE_TIMELINE=1"
#define HOW_TO_KEEP_EVENTS                                                                      \
    "To keep more, raise symprof record's --timeline-events or CPUPROFILE_TIMELINE_EVENTS, or " \
    "lower the frequency"
#define HEAP_HAS_NO_TIMES                                                                          \
    "the heap's samples have no times; only its total does, which --html shows. To see what grew " \
    "between two moments, compare two dumps with --diff_base"

bool has_timeline(const struct profile *profile, bool of_base);

/* The time since the run began from which one side has all its events, or all its heap levels; 0 if
 * none were dropped. */
int64_t timeline_whole_from(const struct profile *profile, bool of_base, bool of_heap);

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
