/* Sums samples up in a few lines of the user's own code. */
#ifndef SYMPROF_ANALYSIS_ACTIVITIES_H
#define SYMPROF_ANALYSIS_ACTIVITIES_H

#include "analysis/wait_context.h"

struct weighted_sample {
    uint32_t sample;
    int64_t value;
};

typedef ARRAY(struct weighted_sample) weighted_samples;

/* By line, and by its caller where that has a large share. */
activity_list sum_by_line(const struct wait_context *context, const weighted_samples *samples);

/* By thread and function. Small things count for a function that led to them. */
activity_list sum_by_function(const struct wait_context *context, const weighted_samples *samples);

void activities_sort(activity_list *activities);
void activities_release(activity_list *activities);

#endif
