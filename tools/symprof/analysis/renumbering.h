/* A closure is numbered within its function, so adding one renumbers those after it. */
#ifndef SYMPROF_ANALYSIS_RENUMBERING_H
#define SYMPROF_ANALYSIS_RENUMBERING_H

#include "analysis/sites.h"

/* Gives the closures of a comparison's base the numbers that they have now, in their own names and
 * among template arguments. Adds "OLD is now NEW" to `changes` for each. Call before
 * separate_namesakes. */
void renumber_base_closures(struct sites *sites, const struct profile *profile,
                            string_list *changes);

#endif
