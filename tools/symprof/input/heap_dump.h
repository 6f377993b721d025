/* libsampler's numbered dump: gperftools' text, which ends with the whole profile in base64. */
#ifndef SYMPROF_INPUT_HEAP_DUMP_H
#define SYMPROF_INPUT_HEAP_DUMP_H

#include "input/parsing.h"

/* Reads the embedded profile if there is one and it is whole, and otherwise the text. */
bool read_heap_dump(struct profile *profile, struct bytes input, struct error *error);

#endif
