/* Finds the source files and modules of a comparison's base that have another name now. */
#ifndef SYMPROF_ANALYSIS_RENAMES_H
#define SYMPROF_ANALYSIS_RENAMES_H

#include "analysis/sites.h"

/* Gives the base's sites the new paths. Adds "OLD as NEW" to `changes` where more than the folder
 * differs. Call before separate_namesakes. */
void follow_renames(struct sites *sites, const struct profile *profile, string_list *changes);

#endif
