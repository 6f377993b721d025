/* Whether a source file is still what the profiled code was built from. */
#ifndef SYMPROF_INPUT_SOURCE_CHANGES_H
#define SYMPROF_INPUT_SOURCE_CHANGES_H

#include "input/source.h"

/* Adds to the profile a checksum of each source file that is here and is not in doubt. */
void save_source_checksums(struct profile *profile);

/* Why its lines may be off, as what follows "The source file"; or NULL. A saved checksum decides.
 * Without one dates do, but not for a copy that was found away from its `recorded_path`. `mapping`
 * holds its code, or is NO_ID. */
const char *source_doubt(const struct source_file *source, const struct profile *profile,
                         const char *recorded_path, uint32_t mapping, int64_t last_line);

#endif
