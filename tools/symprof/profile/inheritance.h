/* What fork and exec do to a heap. A child's profile lists the blocks that it inherited, which its
 * relatives may list too. */
#ifndef SYMPROF_PROFILE_INHERITANCE_H
#define SYMPROF_PROFILE_INHERITANCE_H

#include "profile/profile.h"

/* For the file of one process, just read: notes whether it was forked, and takes away what it no
 * longer holds if it ended by exec, or what it carried over to its next part. */
void read_fork_and_exec(struct profile *file);

/* For each stack and size, leaves in an inherited sample only what exceeds that which relatives
 * already account for. Samples must carry their identities. A second call changes nothing. */
void count_inherited_blocks_once(struct profile *profile);

#endif
