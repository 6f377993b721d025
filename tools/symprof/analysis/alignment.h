/* Finds which function of one version of a file is which of another, when names do not tell. */
#ifndef SYMPROF_ANALYSIS_ALIGNMENT_H
#define SYMPROF_ANALYSIS_ALIGNMENT_H

#include <stddef.h>
#include <stdint.h>

struct definition {
    const char *name; /* interned */
    int64_t line, column;
    double cost;
    const struct definition *successor; /* in the later version; set by align_definitions */
};

/* Both are in order of position, and may each lack functions that the other has. */
void align_definitions(struct definition *before, size_t before_count,
                       const struct definition *after, size_t after_count);

#endif
