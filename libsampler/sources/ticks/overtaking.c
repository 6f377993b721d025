#include "sources/ticks/overtaking.h"

#include "base/memory.h"
#include "base/warm.h"
#include "signals/host_signal.h"
#include "signals/masks.h"

#include <errno.h>

enum {
    FUTEX_COMMAND = 0x7f,
    FUTEX_WAIT_PLAIN = 0,
    FUTEX_WAIT_FOR_BITS = 9,
    OFD_LOCK_AND_WAIT = 38
};

/* Others, such as fork and the locking of a priority-inheriting futex, are always restarted. */
static bool obeys_sa_restart(const ucontext_t *context)
{
    uint32_t command = (uint32_t)arch_call_argument(context, 1);

    switch (arch_context_register(context, ARCH_SYSCALL_NUMBER)) {
#ifdef SYS_futex_time64
    case SYS_futex_time64:
#endif
    case SYS_futex:
        command &= FUTEX_COMMAND;
        return command == FUTEX_WAIT_PLAIN || command == FUTEX_WAIT_FOR_BITS;
#ifdef SYS_fcntl64
    case SYS_fcntl64:
#endif
    case SYS_fcntl:
        return command == F_SETLKW || command == OFD_LOCK_AND_WAIT;
#ifdef SYS_socketcall
    case SYS_socketcall:
#else
    case SYS_accept:
#endif
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_splice:
    case SYS_sendfile:
    case SYS_openat:
    case SYS_flock:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
        return true;
    default:
        return false;
    }
}

static bool host_wants_eintr(const ucontext_t *context)
{
    /* These come with a tick, and so are not what woke the thread. */
    const signal_bits of_cpu_timers =
        signal_bit(SIGPROF) | signal_bit(SIGVTALRM) | signal_bit(SIGXCPU);
    signal_bits due = host_signals_due(context) & ~of_cpu_timers;

    for (int number = 1; due; number++, due >>= 1) {
        struct sys_sigaction action = {0};

        if (!(due & 1))
            continue;
        sys_sigaction(number, NULL, &action);
        if (action.handler > (uintptr_t)SIG_IGN)
            return !(action.flags & SA_RESTART);
    }
    return false;
}

RARE_PATH void yield_to_overtaken_signal(ucontext_t *context)
{
    uint8_t code[ARCH_SYSCALL_SIZE];

    if ((long)arch_context_register(context, ARCH_SYSCALL_RESULT) == -EINTR) {
        masked_wait_note_tick();
    } else if (obeys_sa_restart(context) && host_wants_eintr(context) &&
               memory_copy(code, arch_context_pc(context), sizeof code) &&
               arch_is_system_call(code)) {
        arch_set_call_result(context, -EINTR);
        arch_move_pc(context, ARCH_SYSCALL_SIZE);
    }
}
