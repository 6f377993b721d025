/* A tick that is pending when one of the host's signals ends a wait is delivered first, and the
 * kernel lets the first signal decide how the call ends. So the call would be restarted for our
 * SA_RESTART, or the wait's own mask be dropped before the host's signal has had its turn. */
#ifndef SAMPLER_SOURCES_TICKS_OVERTAKING_H
#define SAMPLER_SOURCES_TICKS_OVERTAKING_H

#include "base/sys.h"

/* For a tick in the kernel: ends the call as the host's signal alone would have. */
void yield_to_overtaken_signal(ucontext_t *context);

#endif
