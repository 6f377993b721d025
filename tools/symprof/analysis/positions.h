/* Tells apart functions that only their position in a file distinguishes: closures, and those of a
 * JIT runtime. */
#ifndef SYMPROF_ANALYSIS_POSITIONS_H
#define SYMPROF_ANALYSIS_POSITIONS_H

#include "analysis/sites.h"

/* Adds the position to their names. In a comparison, a function of the base takes the position that
 * it has moved to. Call after separate_namesakes. */
void separate_by_position(struct sites *sites, const struct profile *profile);

#endif
