/* Cuts a profile down to a stretch of time, so that every report of it is of that stretch. */
#ifndef SYMPROF_PROFILE_NARROWING_H
#define SYMPROF_PROFILE_NARROWING_H

#include "profile/profile.h"
#include "util/moments.h"

/* The base takes `range` too, unless `base_range` is given. The profile needs its events and all
 * its labels. It loses the heap's samples, which have no times, but keeps the heap's levels. */
bool narrow_profile(struct profile *profile, const struct time_range *range,
                    const struct time_range *base_range, struct error *error);

/* What one side was cut to, now or before it was saved. Times count from the start of the run. */
struct stretch {
    bool is_cut; /* otherwise the rest is 0 */
    int64_t from_ns, to_ns;
    int64_t run_ns;     /* the length of the whole run */
    int64_t untimed_ns; /* samples without events, which may belong to it but were left out */
};

struct stretch stretch_of(const struct profile *profile, bool of_base);

/* Such as "1s to 2.5s". Interned. */
const char *format_stretch(struct stretch stretch);

#endif
