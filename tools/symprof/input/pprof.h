/* Reads profile.proto. */
#ifndef SYMPROF_INPUT_PPROF_H
#define SYMPROF_INPUT_PPROF_H

#include "input/parsing.h"

/* Whether all of it is protobuf fields with a string table, or it only begins like pprof. */
bool is_whole_pprof(struct bytes input);
bool begins_like_pprof(struct bytes input);
bool read_pprof(struct profile *profile, struct bytes input, struct error *error);

#endif
