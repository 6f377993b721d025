/* Writes a profile's timeline as the field of profile.proto that docs/formats.md describes. */
#ifndef SYMPROF_PROFILE_TIMELINE_WRITER_H
#define SYMPROF_PROFILE_TIMELINE_WRITER_H

#include "base/buffer.h"
#include "profile/profile.h"

/* In symprof's own files: the index of the process record that a message's heap levels are of. */
enum { SAVED_TIMELINE_PROCESS = 10 };

void put_timeline(const struct profile *profile, struct byte_buffer *out);

#endif
