/* What the exports in time order share: a report's tracks, laid out for viewers that need unique
 * ids and events that do not overlap. */
#ifndef SYMPROF_VIEWS_EXPORT_LANES_H
#define SYMPROF_VIEWS_EXPORT_LANES_H

#include "analysis/tracks.h"

/* What a thread was doing: its kind of wait, or else its mode. */
struct category {
    const char *name;
    const char *colour; /* one of the Firefox Profiler's */
};

/* Ends with a row whose name is NULL. */
extern const struct category categories[];

struct lane_name {
    int64_t id; /* the pid or tid, unless that is unknown or taken: then `text` has it */
    const char *text;
};

struct lanes {
    /* Events are moved a little, so that a thread's neither overlap nor leave slivers between them.
     * Their weights stay true. */
    struct tracks tracks;
    struct lane_name *processes, *threads; /* for each of the tracks' */
    uint8_t *categories;                   /* for each of the report's samples */
};

void lanes_build(struct lanes *lanes, const struct report *report);
void lanes_release(struct lanes *lanes);

/* The name of a stack that the filters have left no frame of. */
#define NO_FRAMES "<unknown>"

#endif
