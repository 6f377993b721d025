/* Runs the whole analysis: from a symbolized profile to a report. */
#ifndef SYMPROF_ANALYSIS_BUILD_H
#define SYMPROF_ANALYSIS_BUILD_H

#include "analysis/report.h"

/* The profile and options must outlive the report. The caller releases it, also after a failure. */
bool report_build(struct report *report, const struct profile *profile,
                  const struct analysis_options *options, struct error *error);

#endif
