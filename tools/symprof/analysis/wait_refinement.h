/* The library tells a lock from a condition by its layout in memory. Function names tell more. */
#ifndef SYMPROF_ANALYSIS_WAIT_REFINEMENT_H
#define SYMPROF_ANALYSIS_WAIT_REFINEMENT_H

#include "profile/profile.h"

/* Corrects LABEL_WAIT and LABEL_WAIT_ON in a profile that has its names. Doing so again changes
 * nothing. */
void refine_waits(struct profile *profile);

#endif
