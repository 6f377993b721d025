/* The programs that a profile's processes ran, by the names that they were started under. */
#ifndef SYMPROF_ANALYSIS_PROGRAMS_H
#define SYMPROF_ANALYSIS_PROGRAMS_H

#include "analysis/report.h"

struct program {
    const char *name;
    const char *executable; /* as in struct process */
    double weight;
    size_t order; /* of first sight */
};

typedef ARRAY(struct program) program_list;

/* Its sampled time or, in a heap record, its largest resident size. Not negative. */
int64_t process_weight(const struct process *process);

/* Those of one side, the busiest first: so not the shell or launcher that only started it. The
 * caller frees `items`. */
program_list list_programs(const struct report *report, bool of_base);

#endif
