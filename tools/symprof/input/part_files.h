/* Finds the full stores that a process has moved on from: NAME.partK.live. */
#ifndef SYMPROF_INPUT_PART_FILES_H
#define SYMPROF_INPUT_PART_FILES_H

#include "profile/profile.h"

/* How much of a finished name comes before ".partK"; all of it if it has no such ending. */
size_t length_before_part(const char *name);

static inline bool is_part_name(const char *name)
{
    return name[length_before_part(name)];
}

/* The NAME that the parts of `writer` share, given the path of any of its files. */
const char *stem_of_parts(const char *path, const struct process *writer);

/* Adds the regular files that may be the parts before `part`, newest first. */
void list_earlier_parts(const char *stem, int64_t part, string_list *paths);

#endif
