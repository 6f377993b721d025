/* Which frames the pattern of a view, such as --list, stands for. */
#ifndef SYMPROF_ANALYSIS_FRAME_MATCH_H
#define SYMPROF_ANALYSIS_FRAME_MATCH_H

#include "analysis/report.h"
#include "util/pattern.h"

/* The name without what was added to tell it from its namesakes also matches. */
static inline bool frame_matches(const struct report *report, const struct frame *frame,
                                 struct pattern *pattern)
{
    return pattern_matches(pattern, frame->name) ||
           (frame->function != NO_ID &&
            pattern_matches(pattern, report->profile->functions.items[frame->function].name));
}

#endif
