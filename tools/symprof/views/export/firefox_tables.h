/* The samples of one thread in the Firefox Profiler's format, and the tables that they refer to. */
#ifndef SYMPROF_VIEWS_EXPORT_FIREFOX_TABLES_H
#define SYMPROF_VIEWS_EXPORT_FIREFOX_TABLES_H

#include <stdio.h>

#include "views/export/lanes.h"

/* The category of gaps follows `categories`, and is transparent. */
uint32_t gap_category(void);

void put_milliseconds(int64_t ns, FILE *out);

/* Writes them as fields of an object, each after a comma. Longer events than `piece_ns` are
 * divided, since the viewer takes a sample for a point in time. */
void put_firefox_tables(const struct report *report, const struct lanes *lanes,
                        const struct thread_track *thread, int64_t piece_ns, FILE *out);

#endif
