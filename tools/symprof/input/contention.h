/* The text format of lock contention, from Google's servers and Go's mutex and block profiles. */
#ifndef SYMPROF_INPUT_CONTENTION_H
#define SYMPROF_INPUT_CONTENTION_H

#include "input/parsing.h"

bool is_contention(struct bytes input);
bool read_contention(struct profile *profile, struct bytes input, struct error *error);

#endif
