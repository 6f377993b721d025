/* Tells apart processes that have the same pid. While files are merged, each sample carries the
 * identity of its process. Once all are known, that becomes NAMESPACE_LABEL or is dropped. */
#ifndef SYMPROF_PROFILE_IDENTITY_H
#define SYMPROF_PROFILE_IDENTITY_H

#include "profile/profile.h"

#define IDENTITY_LABEL "symprof::identity"

/* What a process has besides its pid: boot, namespace and birth. Interned; "" if unknown. */
const char *process_identity(const struct process *process);

/* True also of two programs that one process ran. An unknown identity matches any. */
bool is_same_process(const struct process *a, const struct process *b);

/* Gives IDENTITY_LABEL to the samples of a file that has just been read. */
void mark_identities(struct profile *profile);

/* Replaces IDENTITY_LABEL. A process gets NAMESPACE_LABEL if its side of the profile has several
 * namespaces, or another process with its pid. The value is the namespace's inode. The kernel uses
 * inodes and pids again, so later processes with the same two get ".2", ".3" and so on. */
void label_namespaces(struct profile *profile);

/* " in namespace N" for a NAMESPACE_LABEL's value, and "" for none. */
const char *namespace_phrase(const char *label);

#endif
