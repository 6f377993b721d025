/* gperftools' text heap profile, which Go writes too. */
#ifndef SYMPROF_INPUT_HEAP_TEXT_H
#define SYMPROF_INPUT_HEAP_TEXT_H

#include "input/parsing.h"

bool is_heap_text(struct bytes input);
bool read_heap_text(struct profile *profile, struct bytes input, struct error *error);

#endif
