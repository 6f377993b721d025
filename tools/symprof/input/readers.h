/* Chooses the reader for a file's content. */
#ifndef SYMPROF_INPUT_READERS_H
#define SYMPROF_INPUT_READERS_H

#include "input/parsing.h"

/* Tells the format from the content, which must be 8-byte aligned. */
bool read_any_format(struct profile *profile, struct bytes input, struct error *error);

#endif
