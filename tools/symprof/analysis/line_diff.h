/* Finds which line of one version of a function is which of another, by their text. */
#ifndef SYMPROF_ANALYSIS_LINE_DIFF_H
#define SYMPROF_ANALYSIS_LINE_DIFF_H

#include "input/line_marks.h"

/* For each line of `before`, its index in `after`, or NO_ID. The caller frees the array. */
uint32_t *diff_lines(const line_marks *before, const line_marks *after);

#endif
