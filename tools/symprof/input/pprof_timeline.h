/* Reads the timeline of a pprof file. docs/formats.md describes the field. */
#ifndef SYMPROF_INPUT_PPROF_TIMELINE_H
#define SYMPROF_INPUT_PPROF_TIMELINE_H

#include "input/protobuf.h"
#include "profile/profile.h"

/* The profile has all else from the file. `samples` gives its id for each of the file's samples,
 * unless the timeline is skipped. */
void read_pprof_timeline(struct profile *profile, struct message fields, const uint32_t *samples,
                         size_t sample_count);

#endif
