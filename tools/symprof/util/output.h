/* An output file that replaces an older one only once it is complete. However symprof ends, short
 * of SIGKILL, no temporary file is left. */
#ifndef SYMPROF_UTIL_OUTPUT_H
#define SYMPROF_UTIL_OUTPUT_H

#include <stdio.h>

#include "util/error.h"

struct output {
    FILE *stream;
    const char *path;
    char *temporary; /* NULL when writing in place, as to a pipe, a device or through a link */
};

/* A NULL path or "-" is standard output. */
bool output_open(struct output *output, const char *path, struct error *error);

/* Puts the file in place if `keep`, and fails if any write did. */
bool output_close(struct output *output, bool keep, struct error *error);

#endif
