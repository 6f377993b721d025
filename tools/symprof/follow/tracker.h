/* Follows all the files that some profiles' names stand for: live and finished, with their parts
 * and descendants, of this run and of later ones. Each sample comes out once. The files are not
 * trusted. A tracker keeps no interned string from one call to the next. */
#ifndef SYMPROF_FOLLOW_TRACKER_H
#define SYMPROF_FOLLOW_TRACKER_H

#include "follow/followed_file.h"

struct tracker;

/* A name is the value of CPUPROFILE, WALLPROFILE or HEAPPROFILE, and its folder need not exist yet.
 * `live_folder` is CPUPROFILE_LIVE_DIR as we see it; if it is NULL, links say where that is. */
struct tracker *tracker_open(const string_list *names, const char *live_folder);
void tracker_close(struct tracker *tracker);

struct accounts *tracker_accounts(struct tracker *tracker);

/* Gives the sink a stretch for each process that runs, or has ended since the last reading. Returns
 * the time at which they end, which is a whole millisecond, and later than `after_ns`. */
int64_t tracker_read(struct tracker *tracker, struct stretch_sink sink, int64_t after_ns);

/* Some files are replaced or removed by their writers. Call tracker_hold_new_files whenever this
 * descriptor can be read, and they are not missed between two readings. It may be -1. */
int tracker_fd(const struct tracker *tracker);
void tracker_hold_new_files(struct tracker *tracker);

/* Removes the parts and the descendants' files that have been read to their end. */
void tracker_tidy(struct tracker *tracker);

#endif
