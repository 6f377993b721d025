/* From the names of profiles to the sum of all the files that they stand for. */
#ifndef SYMPROF_INPUT_GATHER_H
#define SYMPROF_INPUT_GATHER_H

#include "input/options.h"
#include "profile/profile.h"

/* Adds `names` and then the bases, with their live files, parts and descendants, to a zeroed
 * profile. The caller releases it, also after a failure. */
bool gather_profiles(struct profile *profile, const struct input_options *options,
                     const string_list *names, struct error *error);

/* Whether `name` is neither a file, nor a name that stands for some. */
bool profile_is_absent(const char *name);

#endif
