/* Reads one process's profile from the file system. */
#ifndef SYMPROF_INPUT_FILE_H
#define SYMPROF_INPUT_FILE_H

#include <sys/stat.h>

#include "input/parsing.h"

/* Reads NAME or NAME.live, whichever holds more of the later run, or standard input for "-". The
 * profile starts empty, and is left so after a failure. Errors name the file. */
bool read_profile(struct profile *profile, const char *name, struct error *error);

/* From the bytes of a live file, which are 8-byte aligned. It is a reader as in parsing.h. */
bool read_live(struct profile *profile, struct bytes input, struct error *error);

/* NAME for both NAME and NAME.live. */
const char *finished_name(const char *path);
const char *live_name(const char *name);

int64_t modified_ns(const struct stat *status);

#endif
