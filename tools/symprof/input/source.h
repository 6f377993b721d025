/* The source files that a profile names. */
#ifndef SYMPROF_INPUT_SOURCE_H
#define SYMPROF_INPUT_SOURCE_H

#include <sys/stat.h>

#include "profile/profile.h"

struct source_options {
    const char *source_path, *trim_path; /* lists with colons, or NULL */
    const char *within;                  /* if not NULL, the real path of the only folder to read */
};

struct source_file {
    const char *path; /* where it was found; interned */
    struct stat status;
    char *text;
    string_list lines;
};

/* Looks in the folders of --source_path, with ever shorter tails of the path, and then at the path
 * itself, after --trim_path. NULL unless that finds a regular file of at most 256 MB. */
struct source_file *source_file_find(const char *path, const struct source_options *options);

/* Takes NULL too. */
void source_file_close(struct source_file *source);

/* Without its line ending. NULL if there is no such line; the first is 1. */
static inline const char *source_line(const struct source_file *source, int64_t number)
{
    return number > 0 && (uint64_t)number <= source->lines.count ? source->lines.items[number - 1]
                                                                 : NULL;
}

#endif
