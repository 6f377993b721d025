/* Turns a reading of one process's file into the profile of the time since the last reading. */
#ifndef SYMPROF_FOLLOW_STRETCH_H
#define SYMPROF_FOLLOW_STRETCH_H

#include "follow/account.h"
#include "profile/stretches.h"

/* Fails unless it is one process's profile as the library writes it, and so can be added to the
 * others of its stream. */
bool find_stream(const struct profile *file, enum stream *stream, struct error *error);

/* `file` has been through account_enter, and its record says whether its writer is running. All the
 * stretches of one reading end at `now_ns`, so that their blocks in use add up. */
void make_stretch(struct profile *file, struct account *account, int64_t now_ns);

#endif
