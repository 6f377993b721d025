/* What the kernel says of a file, without libc. */
#ifndef SAMPLER_BASE_FILES_H
#define SAMPLER_BASE_FILES_H

#include "base/sys.h"

#include <sys/stat.h>

struct file_status {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t changed_seconds;
    uint32_t mode;
    uint32_t links;
};

/* These return 0 or a negative errno, and leave zeros on failure. */
int status_of_path(const char *path, struct file_status *status);
int status_of_link(const char *path, struct file_status *status);
int status_of_descriptor(int fd, struct file_status *status);

static inline bool is_same_file(const struct file_status *a, const struct file_status *b)
{
    return a->inode == b->inode && a->device == b->device;
}

/* Reads a symbolic link as a string. Returns its length, or a negative errno. */
long read_link(const char *path, char *target, size_t capacity);

/* Visits each name in a folder until `visit` returns true. Returns whether it did. */
bool find_in_folder(const char *folder, bool (*visit)(const char *name, void *argument),
                    void *argument);

/* The largest file that can be written without a SIGXFSZ. */
uint64_t file_size_limit(void);

#endif
