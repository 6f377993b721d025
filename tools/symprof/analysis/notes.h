/* The notes that end a report, which say what to distrust and what to do. */
#ifndef SYMPROF_ANALYSIS_NOTES_H
#define SYMPROF_ANALYSIS_NOTES_H

#include "analysis/totals.h"

/* A note on the base says so. If the new side has the same one but for its figures, that one gains
 * them instead. */
void add_note(struct report *report, const struct totals *totals, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
