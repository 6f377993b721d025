/* Totals for each value of each label. */
#ifndef SYMPROF_ANALYSIS_TAGS_H
#define SYMPROF_ANALYSIS_TAGS_H

#include "analysis/report.h"

struct tag_total {
    const char *key, *value;
    const char *readable; /* the value, as readable_value gives it */
    const char
        *owner; /* for a pid its title or program, for a tid its thread's name; otherwise "" */
    const char *namespace_label; /* what sets a pid or tid apart from its equals; otherwise "" */
    struct cost cost;
    /* A process or thread with no counterpart on the other side, whose cost is so no change. */
    bool is_unpaired;
};

typedef ARRAY(struct tag_total) tag_totals;

/* By key, and then heaviest first. A comparison has none for runs, which are averaged. The caller
 * frees `items`. */
tag_totals sum_tags(const struct report *report);

/* A label's value for reading: a size has its unit. Interned. */
const char *readable_value(const struct label *label);

/* The namespace that a pid or tid in a label set belongs to, if the set says; otherwise "". */
const char *namespace_of(const struct profile *profile, uint32_t set, const char *key);

#endif
