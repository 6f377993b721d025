/* The raw files of symprof record. They lie in FOLDER/raw-RANDOM/, and until the profile NAME is
 * written from them, NAME.live is a link to FOLDER. */
#ifndef SYMPROF_INPUT_RECORDING_H
#define SYMPROF_INPUT_RECORDING_H

#include <stdbool.h>

#include "util/alloc.h"

#define RAW_FOLDER_PREFIX "raw-"
#define RAW_PROFILE_NAME "profile"
#define RAW_HEAP_PREFIX "memory"

/* Returns whether `name` is such a NAME, link or FOLDER. If so, adds the profiles in it by their
 * finished names: those of time and then those of the heap, in each the root process's first. */
bool list_recording(const char *name, string_list *paths);

/* Whether that one of the listed paths is the root process's. */
bool is_recorded_root(const string_list *paths, size_t index);

#endif
