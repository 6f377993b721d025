/* What a running program did between two readings of its profile, as a table. */
#ifndef SYMPROF_COMMANDS_WATCH_ACTIVITY_H
#define SYMPROF_COMMANDS_WATCH_ACTIVITY_H

#include "analysis/report.h"
#include "commands/watch/screen.h"

struct function_activity {
    const char *name;
    int64_t flat, cum;               /* since the start */
    int64_t recent_flat, recent_cum; /* since the reading before; a level's may be negative */
};

/* Starts zeroed. */
struct activity {
    ARRAY(struct function_activity) functions;
    struct key_table names;
    struct value_type type;
    bool is_level; /* such as the bytes in use, and no running total */
    int64_t total, recent_total;
    double read_at, interval; /* in seconds; no interval before the second reading */
    const char *deadlock;     /* the note on the first, or NULL */
    size_t running;           /* processes */
};

void activity_update(struct activity *activity, const struct report *report, double now);
void activity_print(const struct activity *activity, bool by_cum, struct screen_size room);
void activity_release(struct activity *activity);

#endif
