/* The CPU time of descendants that their profiles do not account for. */
#ifndef SYMPROF_ANALYSIS_CHILDREN_TIME_H
#define SYMPROF_ANALYSIS_CHILDREN_TIME_H

#include "profile/profile.h"

/* What each run's first process, in any of its programs, saw its descendants use, less what their
 * own profiles account for. */
struct children_time {
    int64_t unclocked;
    /* Less, where the rare sample of a very brief process stands for the others' time as well. */
    int64_t unsampled;
};

struct children_time find_children_time(const struct profile *profile, bool of_base);

#endif
