/* What a comparison comes to, in one word and in one sentence. */
#ifndef SYMPROF_ANALYSIS_VERDICT_H
#define SYMPROF_ANALYSIS_VERDICT_H

#include "analysis/report.h"

/* Sets the report's verdict and headline. */
void reach_verdict(struct report *report);

/* As in JSON: "less", "more", "unclear", "empty" or "interval". */
const char *verdict_word(enum verdict verdict);

/* The name that the base was given by, or "the base". */
const char *name_of_base(const struct profile *profile);

/* Why a side has nothing to compare, as a clause; NULL if both have something. */
const char *why_empty(const struct report *report);

#endif
