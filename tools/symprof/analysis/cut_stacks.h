/* Why the stack walk could not go on, and what to do about it. */
#ifndef SYMPROF_ANALYSIS_CUT_STACKS_H
#define SYMPROF_ANALYSIS_CUT_STACKS_H

#include "profile/profile.h"

/* `mapping` is that of the last frame before the pseudo-frame `mark`, or NO_ID. */
const char *explain_cut(const struct profile *profile, uint32_t mapping, const char *mark);

#endif
