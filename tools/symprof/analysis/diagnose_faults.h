/* Notes on what the library itself reported as having gone wrong. */
#ifndef SYMPROF_ANALYSIS_DIAGNOSE_FAULTS_H
#define SYMPROF_ANALYSIS_DIAGNOSE_FAULTS_H

#include "analysis/totals.h"

void diagnose_faults(struct report *report, const struct totals *totals);
void diagnose_timers(struct report *report, const struct totals *totals);

/* Whether a process's samples stopped or never came, for a reason that one of these notes gives. */
bool has_sampling_fault(const struct profile *profile, const struct process *process);

/* A clause that points to the note that explains this share of the sampled time being lost, or this
 * much time having no samples; NULL if none does. Other notes then blame nothing else. */
const char *fault_behind_loss(const struct report *report, const struct totals *totals,
                              double share);
const char *fault_behind_gap(const struct report *report, const struct totals *totals,
                             int64_t missing_ns);

#endif
