/* The files of a recording, from start to stop. Nothing here allocates or locks. */
#ifndef SAMPLER_OUTPUT_PROFILE_FILE_H
#define SAMPLER_OUTPUT_PROFILE_FILE_H

#include "format/live_pprof.h"
#include "store/recording.h"

enum profile_format { FORMAT_PPROF, FORMAT_LEGACY };

struct profile_file {
    struct recording *recording;
    enum profile_format format;
    /* The user's path was a link, a FIFO or a device at the start. It is then written through, and
     * not replaced; one that is planted later is not followed. */
    bool is_special;
};

/* For a run's first process: empties recording->path, and makes the store in a live file beside it.
 * Returns 0 or a negative errno: -EBUSY if another process is writing under that name. */
int profile_file_begin(struct profile_file *file);

/* Writes the samples so far. */
void profile_file_flush(const struct profile_file *file);

/* For a process that ends without a stop: leaves the samples in the live file, marked with `end`;
 * or writes the profile if they are only in memory. */
void profile_file_leave(const struct profile_file *file, enum live_end end);

/* Takes that back, when the process goes on after all. */
void profile_file_return(const struct profile_file *file);

/* Writes the profile and ends the recording. The live file stays if nothing else holds the samples.
 * Returns whether a profile was written. */
bool profile_file_finish(const struct profile_file *file);

/* Inside the recording. Returns NULL, or a phrase that says what is wrong. */
const char *store_to_gzipped_pprof(const struct store *store, const struct pprof_ending *ending,
                                   struct byte_buffer *content);

/* Puts the whole content under the name at one stroke. Returns 0 or a negative errno. */
int replace_file(const char *path, const struct byte_buffer *content);

#endif
