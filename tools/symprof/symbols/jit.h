/* Names generated code from the perf map and jitdump that its process left. */
#ifndef SYMPROF_SYMBOLS_JIT_H
#define SYMPROF_SYMBOLS_JIT_H

#include "profile/profile.h"

/* Names what it can of these locations, which all lie in the generated code of one mapping, and
 * sets that mapping's status and remedy. */
void name_generated_code(struct profile *profile, struct mapping *mapping,
                         const uint32_t *locations, size_t count);

#endif
