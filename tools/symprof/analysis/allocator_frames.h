/* Leaves the allocator's own frames off heap samples, so that their leaf is the code that asked. */
#ifndef SYMPROF_ANALYSIS_ALLOCATOR_FRAMES_H
#define SYMPROF_ANALYSIS_ALLOCATOR_FRAMES_H

#include "profile/profile.h"

/* The profile must have its names. Samples of time keep their stacks. */
void drop_allocator_frames(struct profile *profile);

#endif
