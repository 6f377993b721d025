/* When samples were taken, and how large the heap was. Sums never depend on any of this.
 * Times are nanoseconds from the Unix epoch. Views read them through analysis/tracks.h. */
#ifndef SYMPROF_PROFILE_EVENTS_H
#define SYMPROF_PROFILE_EVENTS_H

#include "util/key_table.h"

/* Of each side of a profile; the newest are kept. The same limit holds for heap levels. */
enum { MAX_EVENTS = 1 << 22 };

/* Files hold no times outside these, so any two can be subtracted. */
#define EARLIEST_NS (-(INT64_C(1) << 60))
#define LATEST_NS (INT64_MAX / 2)

/* The sample's thread spent `weight_ns` in it, from `start_ns`. */
struct event {
    int64_t start_ns, weight_ns;
    uint32_t sample;
    bool continues; /* the thread has not run since its previous event */
};

struct heap_level {
    int64_t time_ns, bytes; /* in use */
    uint32_t process;
};

/* Starts zeroed. Neither array is in any order. The record of a process says whether it kept a
 * timeline, and from when that is whole. */
struct timeline {
    ARRAY(struct event) events;
    ARRAY(struct heap_level) heap_levels;
    size_t events_added, levels_added;
    uint64_t magnitude;        /* no less than the sum of the weights */
    bool is_skipped;           /* set it before reading or merging, to leave both arrays empty */
    ARRAY(int64_t) origins[2]; /* for timeline_settle: by side, then by run number */
};

static inline int64_t event_end(const struct event *event)
{
    return event->start_ns + event->weight_ns;
}

void timeline_release(struct timeline *timeline);

/* `ids` gives the new id of each old sample or process, or NO_ID for one that is gone. */
void timeline_renumber_samples(struct timeline *timeline, const uint32_t *ids);
void timeline_renumber_processes(struct timeline *timeline, const uint32_t *ids);

#endif
