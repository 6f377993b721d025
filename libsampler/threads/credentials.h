/* The kernel keeps users, groups and capabilities for each thread. The C library changes them only
 * in the threads that it knows, so the watcher must change its own. */
#ifndef SAMPLER_THREADS_CREDENTIALS_H
#define SAMPLER_THREADS_CREDENTIALS_H

#include <stdbool.h>
#include <stdint.h>

/* A thread that has more groups than this is followed with none. */
enum { MAX_FOLLOWED_GROUPS = 128 };

struct credentials {
    uint32_t users[4]; /* real, effective, saved, and that for files */
    uint32_t groups[4];
    uint32_t extra_group_count;
    uint32_t extra_groups[MAX_FOLLOWED_GROUPS];
    uint64_t effective;
    uint64_t permitted;
};

/* The ids for files are taken to be the effective ones. */
void credentials_of_caller(struct credentials *credentials);

/* Far cheaper than reading a status file. `tid` is 0 for the caller. */
void credentials_update_capabilities(int tid, struct credentials *credentials);

/* Reads a status file in /proc. Fails if that cannot be read, or if the thread has ended. */
bool credentials_from_status(const char *path, struct credentials *credentials);

bool credentials_are_equal(const struct credentials *a, const struct credentials *b);

/* Gives the calling thread these. Returns false if it is left with any that are not among them. */
bool credentials_assume(const struct credentials *wanted);

/* Gives up, in the calling thread, all that only an exec could make use of. */
void credentials_shed_for_exec(void);

#endif
