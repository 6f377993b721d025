#include "sources/ticks/io_uring.h"

#include "base/memory.h"
#include "base/warm.h"
#include "signals/host_signal.h"

enum {
    IO_URING_ENTER = 426,
    FLAGS_OF_SUBMISSION = 2 | 4,
    FLAG_REGISTERED_RING = 16,
    MAX_SUBMISSIONS = 1 << 15,
    MAX_REGISTERED_RINGS = 16,
    SEARCHED_DESCRIPTORS = 1024,
};

/* The call does nothing at all, if it is made on a ring. */
static bool is_ring(int ring, uint32_t flags)
{
    return SYS(IO_URING_ENTER, ring, 0, 0, flags & FLAG_REGISTERED_RING) == 0;
}

static int find_only_ring(uint32_t flags)
{
    int end = flags & FLAG_REGISTERED_RING ? MAX_REGISTERED_RINGS : SEARCHED_DESCRIPTORS;
    int found = -1;

    for (int ring = 0; ring < end; ring++) {
        if (!is_ring(ring, flags))
            continue;
        if (found >= 0)
            return -1;
        found = ring;
    }
    return found;
}

RARE_PATH bool find_ring_wait(const ucontext_t *context, struct ring_wait *wait)
{
    uint32_t flags = (uint32_t)arch_call_argument(context, RING_ARGUMENT_FLAGS);
    uint8_t code[ARCH_CALL_SETUP_SIZE];

    if ((uint32_t)arch_call_argument(context, RING_ARGUMENT_SUBMISSIONS) > MAX_SUBMISSIONS ||
        !memory_copy(code, arch_context_pc(context) - sizeof code, sizeof code) ||
        !arch_may_have_called(IO_URING_ENTER, code, context))
        return false;
    /* Where the call's number is certain, its first argument has been overwritten. */
    if (ARCH_SYSCALL_FIRST == ARCH_SYSCALL_RESULT) {
        wait->ring = find_only_ring(flags);
        return true;
    }
    wait->ring = (int)arch_call_argument(context, 0);
    return arch_call_argument(context, 0) <= INT32_MAX && is_ring(wait->ring, flags);
}

RARE_PATH void finish_ring_wait(ucontext_t *context, const struct ring_wait *wait)
{
    /* One of the host's signals has ended the wait in any case. */
    if (host_signals_due(context))
        return;

    signal_bits own_mask = sys_sigmask(SIG_SETMASK, bits_of(&context->uc_sigmask));
    long result =
        SYS(IO_URING_ENTER, wait->ring, 0, arch_call_argument(context, RING_ARGUMENT_COMPLETIONS),
            arch_call_argument(context, RING_ARGUMENT_FLAGS) & ~(uintptr_t)FLAGS_OF_SUBMISSION,
            arch_call_argument(context, 4), arch_call_argument(context, 5));
    sys_sigmask(SIG_SETMASK, own_mask);
    if (!(uint32_t)arch_call_argument(context, RING_ARGUMENT_SUBMISSIONS))
        arch_set_call_result(context, result);
}
