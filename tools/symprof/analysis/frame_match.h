/* Which frames the pattern of a view, such as --list, stands for. */
#ifndef SYMPROF_ANALYSIS_FRAME_MATCH_H
#define SYMPROF_ANALYSIS_FRAME_MATCH_H

#include "analysis/other_names.h"
#include "analysis/report.h"
#include "util/pattern.h"

/* The name without what was added to tell it from its namesakes also matches. */
static inline bool frame_matches(const struct report *report, const struct frame *frame,
                                 struct pattern *pattern)
{
    struct other_names names = {0};

    for (const char *name; (name = next_other_name(report->profile, frame->function, &names));)
        if (pattern_matches(pattern, name))
            return true;
    return pattern_matches(pattern, frame->name) ||
           (frame->function != NO_ID &&
            pattern_matches(pattern, report->profile->functions.items[frame->function].name));
}

static inline bool node_matches(const struct node *node, struct pattern *pattern)
{
    struct other_names names = {.has_begun = true, .sharers = node->sharers};

    for (const char *name; (name = next_other_name(NULL, NO_ID, &names));)
        if (pattern_matches(pattern, name))
            return true;
    return pattern_matches(pattern, node->name);
}

#endif
