/* Reads gperftools' binary format. */
#ifndef SYMPROF_INPUT_LEGACY_H
#define SYMPROF_INPUT_LEGACY_H

#include "input/parsing.h"

bool is_legacy(struct bytes input);
bool read_legacy(struct profile *profile, struct bytes input, struct error *error);

#endif
