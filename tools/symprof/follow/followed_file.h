/* One file of a process, live or finished, from one reading to the next. */
#ifndef SYMPROF_FOLLOW_FOLLOWED_FILE_H
#define SYMPROF_FOLLOW_FOLLOWED_FILE_H

#include "follow/origin.h"
#include "follow/stretch.h"

/* Takes a stretch of one process, without names. The caller releases it. */
struct stretch_sink {
    void (*take)(void *target, enum stream stream, struct profile *stretch,
                 const struct origin *origin);
    void *target;
};

struct reading {
    struct accounts *accounts;
    struct stretch_sink sink;
    int64_t now_ns;
    bool has_seen_move; /* of a writer to its next part */
};

struct followed_file {
    /* The listing's. */
    struct stat status;
    char *path;
    int folder;          /* which holds it under the last part of `path`, during a scan; or -1 */
    bool may_be_removed; /* by where it is */
    int64_t named_pid;   /* the PID of NAME_PID, or 0 */
    char *link;          /* the name in the profile's folder that leads to it, or NULL */
    int link_folder;

    int fd; /* held while its writer runs, since the name may go at any moment; or -1 */
    struct cursor cursor;
    uint64_t store, account_version; /* as of the last reading; 0 before the first */
    int64_t pid, part;               /* of its writer, by the file */
    char *parts_path;                /* where its earlier parts are, if not beside it; or NULL */
    uint64_t earlier_place;          /* of the part before it, until that is accounted for; or 0 */
    unsigned earlier_searches;       /* readings that have not found it */
    int visible_pid;
    struct known_writer writer;
    double ended_at; /* on the monotonic clock: since when its writer seems to have ended; or 0 */
    unsigned failures;
    bool is_done;  /* nothing more will come of it, unless its status changes */
    bool is_spent; /* and that is because all of it was taken */
};

bool is_live_file(const struct followed_file *file);

/* Opens it, unless it is open. */
bool followed_file_hold(struct followed_file *file);

/* Gives the sink what is new in it. Says so if the file is bad. */
void followed_file_read(struct followed_file *file, struct reading *reading);

void followed_file_release(struct followed_file *file);

#endif
