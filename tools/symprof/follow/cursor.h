/* Subtracts two readings of a live store. The work that takes time, which is following stacks, is
 * done only for the counters that have changed. */
#ifndef SYMPROF_FOLLOW_CURSOR_H
#define SYMPROF_FOLLOW_CURSOR_H

#include "format/live.h"
#include "profile/profile.h"

/* The first values of a counter only ever grow: a count, and then nanoseconds or bytes. */
enum { COUNT_SUM, AMOUNT_SUM, SUMS };

typedef ARRAY(struct tally_mark) tally_marks;

/* Starts zeroed, which is before the store's first sample. */
struct cursor {
    bool has_read;
    tally_marks marks; /* by offset */
    uint64_t read_ns;  /* no later than the last reading, on the writer's monotonic clock */
};

/* Fills a zeroed profile with what the sums have gained, or with all of them unless `has_read`. The
 * process's facts and a heap's blocks in use are always whole. `header` has just been read from
 * `fd`. After a failure the cursor is where it was. */
bool cursor_read(struct cursor *cursor, int fd, const struct live_header *header,
                 struct profile *profile, struct error *error);

/* Leaves it zeroed. */
void cursor_release(struct cursor *cursor);

#endif
