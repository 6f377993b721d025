/* Makes a profile fit Pyroscope's default limits, with its totals unchanged.
 *
 * It is folded rather than split: a server may take two profiles of one series and moment for
 * copies, and averages the bytes in use over the profiles that it gets. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_FITTING_H
#define SYMPROF_COMMANDS_AGENT_PUSH_FITTING_H

#include "input/parsing.h"

enum { MAX_PUSHED_DEPTH = 1000 };

/* `profile` is portable, and has few label sets. Returns gzipped pprof, whose data the caller
 * frees, and tells how many samples went under FRAME_FOLDED. */
struct bytes fit_profile(const struct profile *profile, size_t *folded);

#endif
