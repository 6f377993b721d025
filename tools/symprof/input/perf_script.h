/* Reads the text that perf script prints. */
#ifndef SYMPROF_INPUT_PERF_SCRIPT_H
#define SYMPROF_INPUT_PERF_SCRIPT_H

#include "input/parsing.h"

bool is_perf_script(struct bytes input);
bool read_perf_script(struct profile *profile, struct bytes input, struct error *error);

#endif
