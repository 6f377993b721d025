/* From file names to one symbolized profile. */
#ifndef SYMPROF_COMMANDS_LOAD_H
#define SYMPROF_COMMANDS_LOAD_H

#include "input/options.h"
#include "profile/profile.h"
#include "symbols/options.h"
#include "util/error.h"

/* Reads input->files and the bases, with their live files and descendants, into a zeroed
 * profile, and symbolizes it. The caller releases the profile, also after a failure. */
bool load_profile(struct profile *profile, const struct input_options *input,
                  const struct symbol_options *symbols, struct error *error);

/* The last step of that, for a profile that has come in another way. */
void name_profile(struct profile *profile, const struct symbol_options *symbols);

#endif
