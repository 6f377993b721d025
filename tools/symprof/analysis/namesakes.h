/* Tells apart different functions that have the same name. */
#ifndef SYMPROF_ANALYSIS_NAMESAKES_H
#define SYMPROF_ANALYSIS_NAMESAKES_H

#include "analysis/sites.h"

/* Extends the names of different functions that share one, just enough to tell them apart. */
void separate_namesakes(struct sites *sites, const struct profile *profile);

/* "NAME (PATHPOSITION)". A name that shows the file already keeps the longer of the two paths. */
const char *name_with_place(const char *name, const char *path, const char *position);

#endif
