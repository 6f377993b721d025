/* From file names to one symbolized profile. */
#ifndef SYMPROF_LOAD_H
#define SYMPROF_LOAD_H

#include "options.h"
#include "profile/profile.h"
#include "util/error.h"

/* Reads options->inputs and the bases, with their live files and descendants, into a zeroed
 * profile, and symbolizes it. The caller releases the profile, also after a failure. */
bool load_profile(struct profile *profile, const struct options *options, struct error *error);

#endif
