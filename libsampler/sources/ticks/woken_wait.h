/* gVisor runs CPU timers on a thread of its own, so even a timer of user time can signal a thread
 * that has since begun to wait. The handler then repeats the call, as the kernel does under
 * SA_RESTART, or finishes a transfer that was cut short. It must never undo what one of the host's
 * own signals did. */
#ifndef SAMPLER_SOURCES_TICKS_WOKEN_WAIT_H
#define SAMPLER_SOURCES_TICKS_WOKEN_WAIT_H

#include "base/sys.h"

/* Returns false if the host may now notice the tick. Call it with nothing claimed. */
bool resume_woken_wait(ucontext_t *context);

#endif
