/* Adds one profile to another. */
#ifndef SYMPROF_PROFILE_MERGE_H
#define SYMPROF_PROFILE_MERGE_H

#include "profile/profile.h"

struct merge_rules {
    bool as_base;
    bool keep_labels;             /* otherwise only those that every report needs are kept */
    const struct key_table *pids; /* int64_t keys: the only processes to take; NULL for all */
    /* Narrows `pids` to some of the processes that have them. The keys are a pid and then its
     * process_identity, as two uint64_t. NULL for all. */
    const struct key_table *identities;
    /* If not NULL, for each of the file's processes: the sum's that it continues, or NO_ID. */
    const uint32_t *joins;
};

/* profile/kinds.h says which sample types the sum keeps. Releases `part`, also after a failure. */
bool profile_merge(struct profile *sum, struct profile *part, const struct merge_rules *rules,
                   struct error *error);

/* Into a zeroed profile. */
bool profile_copy(struct profile *copy, const struct profile *profile, struct error *error);

#endif
