/* Writes a profile as gzipped profile.proto. */
#ifndef SYMPROF_PROFILE_PPROF_WRITER_H
#define SYMPROF_PROFILE_PPROF_WRITER_H

#include <stdio.h>

#include "profile/profile.h"

/* Names, facts and how symbolizing went are all kept, so the file reads back as the same report
 * with no binary at hand. The caller checks `out` for errors. */
void pprof_write(const struct profile *profile, FILE *out);

#endif
