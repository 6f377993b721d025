/* Reads folded stacks. */
#ifndef SYMPROF_INPUT_FOLDED_H
#define SYMPROF_INPUT_FOLDED_H

#include "input/parsing.h"

bool is_folded(struct bytes input);
bool read_folded(struct profile *profile, struct bytes input, struct error *error);

#endif
