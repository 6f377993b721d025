/* Finds the programs, processes and threads of a comparison's base among those of the new side.
 * Their ids differ from run to run, and a program may have been renamed. */
#ifndef SYMPROF_PROFILE_COUNTERPARTS_H
#define SYMPROF_PROFILE_COUNTERPARTS_H

#include "profile/profile.h"

/* Whether the values of a label mean nothing in another run. */
bool is_id_label(const char *key);

/* Call once the profile is complete. It adds label sets, but changes no sample. */
void find_counterparts(struct profile *profile);

/* The sample's labels, with the new side's values wherever the counterpart is certain. */
static inline uint32_t compared_labels(const struct profile *profile, const struct sample *sample)
{
    return sample->is_base && profile->counterparts ? profile->counterparts[sample->labels]
                                                    : sample->labels;
}

#endif
