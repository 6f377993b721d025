/* A profile as a pprof file in memory, which outlasts interned strings and can go to another
 * process. */
#ifndef SYMPROF_COMMANDS_AGENT_PARCEL_H
#define SYMPROF_COMMANDS_AGENT_PARCEL_H

#include "profile/profile.h"

/* A descriptor, or -1 with errno set. */
int parcel_pack(const struct profile *profile);

/* Into a zeroed profile. Closes `fd`, whose content is not trusted. */
bool parcel_unpack(int fd, struct profile *profile, struct error *error);

#endif
