/* Who can have written a file. Unlike the facts in it, this cannot be made up. */
#ifndef SYMPROF_FOLLOW_ORIGIN_H
#define SYMPROF_FOLLOW_ORIGIN_H

#include <stdbool.h>
#include <sys/stat.h>

struct origin {
    uid_t uid;
    gid_t gid;
    int pid; /* as we number it, if it runs as that user where we can see it; otherwise 0 */
};

/* What earlier readings have shown of a file's writer. Starts zeroed. */
struct known_writer {
    int checked_pid;
    bool has_file_mapped, is_known;
    struct origin origin;
};

/* That is the file's owner, unless a process of root's has made it and then changed its user.
 * `pid` is that of the process that the file names, or 0. */
struct origin find_origin(struct known_writer *writer, const struct stat *file, bool is_live,
                          int pid);

#endif
