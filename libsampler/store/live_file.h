/* The file under a store. No descriptor of it is kept, since programs close and reuse them, so it
 * is found again by its name whenever its size must change. */
#ifndef SAMPLER_STORE_LIVE_FILE_H
#define SAMPLER_STORE_LIVE_FILE_H

#include "base/files.h"
#include "format/live.h"

#include <limits.h>

struct live_file {
    bool exists;
    uint32_t size;
    struct file_status identity;
    char name[PATH_MAX];   /* NAME.live */
    char target[PATH_MAX]; /* the file itself, if `name` is only a link to it; or else empty */
};

/* All of these use descriptors, and return 0 or a negative errno. */

/* Creates the file for `name` and `target`, and maps it. Takes less than `size` if RLIMIT_FSIZE
 * says so. Never opens an existing file or follows a link. */
int live_file_create(struct live_file *file, const struct live_header *header, uint32_t size,
                     void **memory);

/* Fails if the name now belongs to another file. */
int live_file_resize(struct live_file *file, uint32_t size);

/* Renames the file to that of a finished part, and removes the part that is `kept` older. */
int live_file_set_aside(struct live_file *file, uint32_t part, uint32_t kept);

/* Whether the name now belongs to another process's file. */
bool live_file_is_displaced(const struct live_file *file);

/* Spares a file that has taken its place. `exists` stays set if it may not be removed. */
void live_file_remove(struct live_file *file);

#endif
