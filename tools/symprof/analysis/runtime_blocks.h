/* Recognizes the blocks that the C, C++ and Rust runtimes keep until the end by design. */
#ifndef SYMPROF_ANALYSIS_RUNTIME_BLOCKS_H
#define SYMPROF_ANALYSIS_RUNTIME_BLOCKS_H

#include "analysis/report.h"

/* What the sample's blocks are for, such as "stdio buffers"; NULL if they are the program's.
 * `library_depth` is the number of frames before the first that is the user's own. */
const char *runtime_purpose(const struct report *report, const struct report_sample *sample,
                            size_t library_depth);

#endif
