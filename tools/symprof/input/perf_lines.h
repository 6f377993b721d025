/* The kinds of line that perf script prints. Its -F option may leave out any field. */
#ifndef SYMPROF_INPUT_PERF_LINES_H
#define SYMPROF_INPUT_PERF_LINES_H

#include "input/parsing.h"

/* Strings are interned, and "" when absent. Absent numbers are -1. */

/* COMM PID/TID [CPU] MISC TIME: PERIOD EVENT: REST */
struct perf_heading {
    const char *thread, *event;
    int64_t pid, tid, time_ns, period;
    struct bytes rest; /* the frame of a sample without callers, or a tracepoint's fields */
};

/* ADDRESS SYMBOL+OFFSET (MODULE), or with (inlined) in the module's place. */
struct perf_frame {
    uint64_t address;
    const char *symbol, *module;
    bool is_inlined;
};

/* FILE:LINE, which -F +srcline puts under each frame. */
struct perf_source {
    const char *file;
    int64_t line;
    bool is_inlined;
};

/* Any line will do for a heading that has only a thread's name. This returns whether it has a time,
 * an event or a frame, and so can be nothing else. */
bool parse_perf_heading(struct bytes line, struct perf_heading *heading);

bool parse_perf_frame(struct bytes line, struct perf_frame *frame);
bool parse_perf_source(struct bytes line, struct perf_source *source);

#endif
