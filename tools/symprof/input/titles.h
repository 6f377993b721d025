/* One title for a process that may have had many, as PostgreSQL's have one for each command. */
#ifndef SYMPROF_INPUT_TITLES_H
#define SYMPROF_INPUT_TITLES_H

#include <stdint.h>

#include "util/alloc.h"

typedef ARRAY(struct title_change) title_changes;

/* Takes the value of a FACT_RETITLED. */
void title_changes_add(title_changes *changes, const char *fact);

/* The title that the process had for nearly all its time up to `end_ns`. If there is none, the
 * words that its titles begin with, and then "...". Interned. */
const char *sum_up_titles(title_changes *changes, int64_t end_ns);

#endif
