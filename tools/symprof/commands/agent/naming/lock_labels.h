/* Names the locks in a stretch's labels while their module is still at hand. */
#ifndef SYMPROF_COMMANDS_AGENT_NAMING_LOCK_LABELS_H
#define SYMPROF_COMMANDS_AGENT_NAMING_LOCK_LABELS_H

#include "profile/profile.h"

/* By a label's value and the build of its module. Starts zeroed. */
struct lock_labels {
    struct key_table keys;
    string_list names;
};

/* Fills a zeroed profile with a sample for each lock that is new, and returns whether any is. */
bool request_lock_names(struct lock_labels *known, const struct profile *stretch,
                        struct profile *request);

/* From that profile, once it has been symbolized. */
void learn_lock_names(struct lock_labels *known, const struct profile *answer);

void name_locks(struct lock_labels *known, struct profile *stretch);

void lock_labels_release(struct lock_labels *known);

#endif
