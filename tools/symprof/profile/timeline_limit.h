/* Holds each side of a profile to its newest MAX_EVENTS events and heap levels. The records of the
 * processes that lose some say from when they are whole. */
#ifndef SYMPROF_PROFILE_TIMELINE_LIMIT_H
#define SYMPROF_PROFILE_TIMELINE_LIMIT_H

#include "profile/profile.h"

void drop_old_events(struct profile *profile);
void drop_old_levels(struct profile *profile);

#endif
