/* Gives the locks in LABEL_WAIT_ON and LABEL_HELD_LOCK the names of their variables. */
#ifndef SYMPROF_SYMBOLS_LOCK_NAMES_H
#define SYMPROF_SYMBOLS_LOCK_NAMES_H

#include "profile/wait_labels.h"
#include "symbols/data_names.h"

struct lock_namer {
    struct profile *profile;
    data_names *wanted; /* for each mapping; name_data fills them in */

    struct wait_labels labels;
    struct key_table files; /* the names of the mappings' files */
    struct key_table owners;
    ARRAY(uint32_t) owner_mappings;
    struct key_table locks;
    ARRAY(struct lock_place) places;
};

bool is_lock_label(const struct label *label);
/* The FILE of a value "FILE+0xADDRESS", interned; NULL for any other. */
const char *file_of_lock(const char *text);

/* Lists the addresses that need names. */
void lock_namer_init(struct lock_namer *namer, struct profile *profile);
/* Rewrites the labels of those that got one, and releases the namer. */
void lock_namer_finish(struct lock_namer *namer);

#endif
