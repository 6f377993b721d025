/* V8 runs its builtins from a second mapping of its own file, of which the loader knows nothing. */
#ifndef SAMPLER_MODULES_CODE_COPIES_H
#define SAMPLER_MODULES_CODE_COPIES_H

#include "format/live.h"

#include <stdbool.h>
#include <stddef.h>

/* Moves the frames that lie in a copy of a permanent module to the same code in that module.
 * Returns whether there were any. */
bool code_copies_resolve(live_frame *frames, size_t depth);

void code_copies_reset_after_fork(void);

#endif
