/* --focus, --ignore, --hide, --show, --show_from and --prune_from, and the profile's own
 * drop_frames, with pprof's meanings. */
#ifndef SYMPROF_ANALYSIS_FRAME_FILTER_H
#define SYMPROF_ANALYSIS_FRAME_FILTER_H

#include "analysis/options.h"
#include "analysis/sites.h"

/* Starts zeroed. */
struct frame_filter {
    const struct profile *profile;
    unsigned active;  /* a bit for each kind of filter */
    uint8_t *matches; /* the same bits for each site */
};

/* Adds a description of each filter in force to `descriptions`, and warns of one that matches
 * nothing. */
void frame_filter_init(struct frame_filter *filter, const struct profile *profile,
                       const struct sites *sites, const struct analysis_options *options,
                       string_list *descriptions);

/* Removes frames, and returns whether the sample stays. */
bool frame_filter_apply(const struct frame_filter *filter, site_stack *stack);

void frame_filter_release(struct frame_filter *filter);

#endif
