/* Notes on names that are less than the whole truth. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_NAMES_H
#define SYMPROF_ANALYSIS_DIAGNOSE_NAMES_H

#include "analysis/totals.h"

void diagnose_names(struct report *report, const struct totals *totals);

/* `changes` are those of renumber_base_closures. */
void note_renumbering(struct report *report, const struct totals *totals,
                      const string_list *changes);

#endif
