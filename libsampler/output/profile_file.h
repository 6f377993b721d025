/* The files of a recording, from start to stop. Nothing here allocates or locks. */
#ifndef SAMPLER_OUTPUT_PROFILE_FILE_H
#define SAMPLER_OUTPUT_PROFILE_FILE_H

#include "sigsafe/recording.h"

enum profile_format { FORMAT_PPROF, FORMAT_LEGACY };

/* For a run's first process: empties recording->path, and opens the store in a live file beside it.
 * Returns 0 or a negative errno: -EBUSY if another process is writing under that name. */
int profile_file_begin(struct recording *recording);

/* Writes the samples so far. */
void profile_file_flush(struct recording *recording, enum profile_format format);

/* Writes the profile and closes the store. The live file stays if nothing else holds the samples.
 * Returns whether a profile was written. */
bool profile_file_finish(struct recording *recording, enum profile_format format);

/* Devices and the like have no folder where live files and descendants' profiles could go. */
bool path_has_no_neighbours(const char *path);

#endif
