/* Reads a range of time from the folder of symprof agent --keep. */
#ifndef SYMPROF_INPUT_KEPT_H
#define SYMPROF_INPUT_KEPT_H

#include "input/options.h"
#include "profile/profile.h"

/* The folder, or that of one of its streams. */
bool is_kept_folder(const char *name);

/* Whether there are names, and all are such. */
bool are_kept_folders(const string_list *names);

/* Sums the rounds of one side's range into a zeroed profile, whose time and duration are theirs. */
bool read_kept(struct profile *profile, const char *name, const struct input_options *options,
               bool of_base, struct error *error);

#endif
