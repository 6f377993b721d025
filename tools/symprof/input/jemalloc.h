/* jemalloc's heap profile. */
#ifndef SYMPROF_INPUT_JEMALLOC_H
#define SYMPROF_INPUT_JEMALLOC_H

#include "input/parsing.h"

bool is_jemalloc(struct bytes input);
bool read_jemalloc(struct profile *profile, struct bytes input, struct error *error);

#endif
