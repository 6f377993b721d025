/* The names that a pattern finds a function by, besides the one that is shown. */
#ifndef SYMPROF_ANALYSIS_OTHER_NAMES_H
#define SYMPROF_ANALYSIS_OTHER_NAMES_H

#include "profile/profile.h"

/* Starts zeroed. */
struct other_names {
    bool has_begun;
    const char *sharers, *pending;
};

/* Steps through each function that shares its code, and a symbol that people know it by: MAIN__, or
 * a JIT runtime's label. Interned; NULL after the last. The function may be NO_ID. */
const char *next_other_name(const struct profile *profile, uint32_t function,
                            struct other_names *names);

#endif
