/* Tells apart different functions that have the same name. */
#ifndef SYMPROF_ANALYSIS_NAMESAKES_H
#define SYMPROF_ANALYSIS_NAMESAKES_H

#include "analysis/sites.h"

/* Extends the names of different functions that share one, just enough to tell them apart. */
void separate_namesakes(struct sites *sites, const struct profile *profile);

#endif
