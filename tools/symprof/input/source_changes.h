/* Whether a source file is still what the profiled code was built from. */
#ifndef SYMPROF_INPUT_SOURCE_CHANGES_H
#define SYMPROF_INPUT_SOURCE_CHANGES_H

#include "input/source.h"

/* A source file as one side of a profile names it. */
struct source_origin {
    const char *path;
    uint32_t mapping; /* that holds its code, or NO_ID */
    bool of_base;
};

/* Adds to the profile a checksum of each source file that is here and is not in doubt, and the line
 * marks of its sampled functions. */
void save_source_facts(struct profile *profile);

/* Why its lines may be off, as what follows "The source file"; or NULL. A saved checksum decides.
 * Without one dates do, but not for a copy that was found away from the origin's path. */
const char *source_doubt(const struct source_file *source, const struct profile *profile,
                         struct source_origin origin, int64_t last_line);

/* Stricter: a checksum or the dates must speak for it. */
bool source_is_as_built(const struct source_file *source, const struct profile *profile,
                        struct source_origin origin);

#endif
