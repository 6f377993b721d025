/* The raw files of symprof record. They lie in FOLDER/raw-RANDOM/, and until the profile NAME is
 * written from them, NAME.live is a link to FOLDER. */
#ifndef SYMPROF_INPUT_RECORDING_H
#define SYMPROF_INPUT_RECORDING_H

#include <stdbool.h>

#include "util/alloc.h"

#define RAW_FOLDER_PREFIX "raw-"
#define RAW_PROFILE_NAME "profile"

/* Returns whether `name` is such a NAME, link or FOLDER. If so, adds the profiles in it by their
 * finished names, the root process's first. */
bool list_recording(const char *name, string_list *paths);

#endif
