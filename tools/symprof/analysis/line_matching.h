/* Finds the lines of a comparison's base again in the new build's source. */
#ifndef SYMPROF_ANALYSIS_LINE_MATCHING_H
#define SYMPROF_ANALYSIS_LINE_MATCHING_H

#include "analysis/report.h"
#include "analysis/sites.h"

/* Gives each site of the base the file and line that it has now, and sets `match` on the sites of
 * either side for which that cannot be done. Call once the sites have their final names. */
void match_lines(struct sites *sites, const struct report *report);

#endif
