/* Finds what a range of time means in each run of a profile, or why it cannot be shown. */
#ifndef SYMPROF_PROFILE_RANGE_CHECK_H
#define SYMPROF_PROFILE_RANGE_CHECK_H

#include "profile/lives.h"

struct range_request {
    const struct time_range *range;
    bool of_base;
    const char *flag_prefix; /* "base-", if those are the flags that gave the range; or "" */
};

/* Sets one period for each of lives->runs. A bound that cuts nothing off is INT64_MIN or INT64_MAX.
 */
bool check_range(const struct lives *lives, const struct range_request *request,
                 struct period *wanted, struct error *error);

/* Whether none of it is cut off, so that its sums need no events. */
static inline bool lies_within(struct period period, struct period wanted)
{
    return wanted.start_ns <= period.start_ns && period.end_ns <= wanted.end_ns;
}

static inline bool overlaps(struct period period, struct period wanted)
{
    return lies_within(period, wanted) ||
           (wanted.start_ns < period.end_ns && period.start_ns < wanted.end_ns);
}

#endif
