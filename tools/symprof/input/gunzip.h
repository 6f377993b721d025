/* Inflates gzip, within the limits on one file. */
#ifndef SYMPROF_INPUT_GUNZIP_H
#define SYMPROF_INPUT_GUNZIP_H

#include "input/parsing.h"

/* Replaces `bytes` with what they inflate to, which the caller frees. */
bool gunzip(struct bytes *bytes, struct error *error);

#endif
