/* io_uring_enter runs the kernel's pending work before it waits, CPU timers included, and then
 * returns early for the signal that they raised. A program can call it without any library, so the
 * first that we hear of it is the wait that we have cut short. The handler finishes that one, and
 * the thread's timer counts user time from then on. */
#ifndef SAMPLER_SOURCES_TICKS_IO_URING_H
#define SAMPLER_SOURCES_TICKS_IO_URING_H

#include "base/sys.h"
#include "base/warm.h"

#include <errno.h>

struct ring_wait {
    int ring; /* negative if it could not be found */
};

enum {
    RING_ARGUMENT_SUBMISSIONS = 1,
    RING_ARGUMENT_COMPLETIONS,
    RING_ARGUMENT_FLAGS,
    RING_FLAG_WAIT = 1,
    RING_FLAG_LIMIT = 1 << 12,
    RING_MAX_COMPLETIONS = 1 << 16,
};

/* A first look, at the registers alone. A call that submitted something reports that count, and not
 * EINTR. */
static ALWAYS_INLINE bool may_follow_ring_wait(const ucontext_t *context)
{
    long result = (long)arch_context_register(context, ARCH_SYSCALL_RESULT);
    uint32_t submissions = (uint32_t)arch_call_argument(context, RING_ARGUMENT_SUBMISSIONS);
    uint32_t flags = (uint32_t)arch_call_argument(context, RING_ARGUMENT_FLAGS);

    return result == (submissions ? (long)submissions : -EINTR) && (flags & RING_FLAG_WAIT) &&
           flags < RING_FLAG_LIMIT &&
           (uint32_t)arch_call_argument(context, RING_ARGUMENT_COMPLETIONS) - 1 <
               RING_MAX_COMPLETIONS;
}

/* Whether it really does. */
bool find_ring_wait(const ucontext_t *context, struct ring_wait *wait);

/* Waits as the call would have, with the host's signal mask. Call it with nothing claimed. */
void finish_ring_wait(ucontext_t *context, const struct ring_wait *wait);

#endif
