/* Tells the user's code from that of the system, the language's library and dependencies. */
#ifndef SYMPROF_ANALYSIS_OWN_CODE_H
#define SYMPROF_ANALYSIS_OWN_CODE_H

#include "analysis/report.h"

/* For each of the report's frames. The caller frees the array. */
bool *find_own_frames(const struct report *report);

#endif
