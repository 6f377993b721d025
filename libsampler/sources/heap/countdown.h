/* Chooses the blocks to sample. Each thread counts down the bytes to its next sample. The gaps have
 * no memory, so a countdown can be thrown away at any time without bias. */
#ifndef SAMPLER_SOURCES_HEAP_COUNTDOWN_H
#define SAMPLER_SOURCES_HEAP_COUNTDOWN_H

#include "base/sys.h"
#include "base/warm.h"

/* Starts zeroed. */
struct countdown {
    size_t bytes;       /* 0 also if none has been drawn, as while every block is recorded */
    unsigned next_step; /* one more than the step that it was drawn for, or 0 */
    uint64_t random;
};

HIDDEN extern __thread struct countdown own_countdown SIGNAL_SAFE_TLS;

/* All that most calls of malloc do. */
static ALWAYS_INLINE bool countdown_passes(size_t size)
{
    size_t bytes = own_countdown.bytes;

    if (__builtin_expect(size >= bytes, 0))
        return false;
    own_countdown.bytes = bytes - size - 1;
    return true;
}

static inline void countdown_drop(void)
{
    own_countdown.bytes = own_countdown.next_step = 0;
}

/* No countdown is this long. */
#define COUNTDOWN_HELD (SIZE_MAX / 2)

enum { NOT_SAMPLED = -1 };

/* For a block that did not pass: the step to record it at, or NOT_SAMPLED. */
int countdown_decide(size_t size);

/* So that a child does not sample what its parent does. */
void countdown_reseed(void);

#endif
