/* Opens what a less privileged program may have put in our way. */
#ifndef SYMPROF_FOLLOW_UNTRUSTED_H
#define SYMPROF_FOLLOW_UNTRUSTED_H

#include <sys/stat.h>

#include "profile/profile.h"

/* Stated in docs/agent.md. */
enum { MAX_FOLLOWED_SIZE = 256 << 20 };

/* Both return a descriptor for reading, or -1 with errno set. */

/* Follows only links that root, our own user or the kernel made. Any other gives ELOOP. */
int open_folder(const char *path);

/* Opens nothing but the regular file that `expected` describes, and follows no link. */
int open_listed_file(int folder, const char *name, const struct stat *expected);

static inline bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* Reads from the file's start, and returns how much there was. A mapping would end in SIGBUS if the
 * file were truncated, and its content could change after it was checked. */
size_t copy_from_file(int fd, void *bytes, size_t size);

/* Into a zeroed profile, which the caller releases also after a failure. */
bool read_untrusted_pprof(int fd, struct profile *profile, struct error *error);

#endif
