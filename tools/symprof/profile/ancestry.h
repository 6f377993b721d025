/* Who forked whom, among the heap records of a profile. */
#ifndef SYMPROF_PROFILE_ANCESTRY_H
#define SYMPROF_PROFILE_ANCESTRY_H

#include "profile/profile.h"

/* Blocks are inherited only within a family: the records of one program in one run and side. */
struct ancestry {
    uint32_t family;
    uint32_t parent; /* NO_ID if it was not forked, or no record of an ancestor was read */
    uint32_t order;  /* higher than that of any ancestor */
    bool is_alone;   /* in its family */
};

/* One for each of the profile's records, which the caller frees. Those of time are left zeroed. */
struct ancestry *trace_ancestry(const struct profile *profile);

#endif
