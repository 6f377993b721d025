/* Which process the library's state belongs to. A child of fork, _Fork or clone has a copy of that
 * state, and a child of vfork shares it; in a new pid namespace either may even have the same pid.
 */
#ifndef SAMPLER_BASE_PROCESS_H
#define SAMPLER_BASE_PROCESS_H

#include "base/sys.h"
#include "base/warm.h"

#include <stdbool.h>
#include <stdint.h>

/* Makes the state the calling process's own. */
void process_take_ownership(void);

bool process_is_owner(void);

/* Whether this is a child with its own copy of the memory, which has not taken ownership yet.
 * Always false before Linux 4.14. Makes no system call. */
bool process_is_unowned_copy(void);

/* Whether that test works on this kernel. */
bool process_notices_copies(void);

/* Set while the library calls the C library, so that what that allocates is not the host's. It is
 * volatile, since the compiler assumes that malloc reads no variable. */
HIDDEN extern __thread volatile bool is_in_own_work SIGNAL_SAFE_TLS;

/* The process's CPU time, less what the library's own thread has reported. */
int64_t process_cpu_ns(void);
void process_add_own_cpu_ns(int64_t nanoseconds);

/* The CPU time of the children that the process has waited for. */
int64_t process_children_cpu_ns(void);

#endif
