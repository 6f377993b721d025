#include "sources/ticks/woken_wait.h"

#include "base/memory.h"
#include "base/warm.h"
#include "signals/host_signal.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    LARGEST_SIGNAL_FRAME = 16384,
    WORDS_PER_COPY = 32,
    ARGUMENT_BUFFER = 1,
    ARGUMENT_SIZE,
    ARGUMENT_FLAGS
};

/* Whether a handler of the host's would have its frame where ours is. Those for faults do not end
 * a wait. */
static bool has_handler_on_our_stack(const ucontext_t *context)
{
    const signal_bits faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) |
                               signal_bit(SIGFPE) | signal_bit(SIGTRAP) | signal_bit(SIGABRT);
    const stack_t *alternate = &context->uc_stack;
    bool has_switched =
        (uintptr_t)context - (uintptr_t)alternate->ss_sp < alternate->ss_size &&
        arch_context_register(context, ARCH_SP) - (uintptr_t)alternate->ss_sp >= alternate->ss_size;

    if (host_has_displaced_handler())
        return true;
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        struct sys_sigaction action = {0};

        if (!(signal_bit(number) & host_signals() & ~faults) || number == sampling_signal() ||
            number == stand_in_signal())
            continue;
        sys_sigaction(number, NULL, &action);
        if (action.handler > (uintptr_t)SIG_IGN && (!has_switched || (action.flags & SA_ONSTACK)))
            return true;
    }
    return false;
}

/* A handler that has just returned to this place has left a copy of SP and PC below the stack
 * pointer. So has one of an earlier wait, but then the host is used to EINTR here. */
static bool has_frame_left_by_handler(const ucontext_t *context)
{
    uintptr_t sp = arch_context_register(context, ARCH_SP), words[WORDS_PER_COPY], above = 0;

    for (uintptr_t end = sp & -sizeof words; sp - end < LARGEST_SIGNAL_FRAME; end -= sizeof words) {
        if (!memory_copy(words, end - sizeof words, sizeof words))
            break;
        for (size_t i = WORDS_PER_COPY; i-- > 0; above = words[i]) {
            if (words[i] == sp && above == arch_context_pc(context))
                return true;
        }
    }
    return false;
}

static long result_of_call(const ucontext_t *context)
{
    return (long)arch_context_register(context, ARCH_SYSCALL_RESULT);
}

#ifdef ARCH_REPEATS_CALLS

static bool is_wait(long number)
{
    enum { EPOLL_PWAIT2 = 441 };
    static const uint16_t waits[] = {
        SYS_poll,          SYS_ppoll,           SYS_select,    SYS_pselect6,        SYS_epoll_wait,
        SYS_epoll_pwait,   EPOLL_PWAIT2,        SYS_nanosleep, SYS_clock_nanosleep, SYS_pause,
        SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_futex,     SYS_accept,          SYS_accept4,
        SYS_recvfrom,      SYS_recvmsg,         SYS_sendto,    SYS_sendmsg,         SYS_write,
        SYS_writev,        SYS_msgrcv,          SYS_msgsnd,    SYS_semop,           SYS_semtimedop,
    };

    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        if (waits[i] == number)
            return true;
    }
    return false;
}

static bool is_stream(const ucontext_t *context)
{
    int type = 0;
    socklen_t size = sizeof type;

    SYS(SYS_getsockopt, arch_call_argument(context, 0), SOL_SOCKET, SO_TYPE, &type, &size);
    return type == SOCK_STREAM;
}

static bool is_short_transfer(const ucontext_t *context, const uint8_t *code)
{
    long number = arch_repeatable_call(code), result = result_of_call(context);
    uintptr_t flags = arch_call_argument(context, ARGUMENT_FLAGS);

    return result > 0 && (uintptr_t)result < arch_call_argument(context, ARGUMENT_SIZE) &&
           (number == SYS_write || number == SYS_sendto ||
            (number == SYS_recvfrom && (int)flags == MSG_WAITALL && is_stream(context)));
}

/* If something else ended the transfer, this call fails or adds nothing. */
static void finish_transfer(ucontext_t *context, long number)
{
    signal_bits own_mask =
        sys_sigmask(SIG_SETMASK, bits_of(&context->uc_sigmask) | signal_bit(sampling_signal()));
    long done = result_of_call(context);
    long more = SYS(number, arch_call_argument(context, 0),
                    arch_call_argument(context, ARGUMENT_BUFFER) + done,
                    arch_call_argument(context, ARGUMENT_SIZE) - done,
                    arch_call_argument(context, ARGUMENT_FLAGS), 0, 0);

    sys_sigmask(SIG_SETMASK, own_mask);
    if (more > 0)
        arch_set_call_result(context, done + more);
}

static bool resume(ucontext_t *context, const uint8_t *code)
{
    long number = arch_repeatable_call(code);

    if (result_of_call(context) > 0) {
        finish_transfer(context, number);
        return true;
    }
    if (!is_wait(number))
        return false;
    arch_set_call_result(context, number);
    arch_move_pc(context, -ARCH_SYSCALL_SIZE);
    return true;
}

#else

static bool is_short_transfer(const ucontext_t *context, const uint8_t *code)
{
    (void)context, (void)code;
    return false;
}

static bool resume(ucontext_t *context, const uint8_t *code)
{
    (void)context, (void)code;
    return false;
}

#endif

RARE_PATH bool resume_woken_wait(ucontext_t *context)
{
    uint8_t code[ARCH_CALL_SETUP_SIZE];

    if (!memory_copy(code, arch_context_pc(context) - sizeof code, sizeof code) ||
        !arch_is_system_call(code + sizeof code - ARCH_SYSCALL_SIZE) ||
        (result_of_call(context) != -EINTR && !is_short_transfer(context, code)) ||
        has_frame_left_by_handler(context))
        return true;
    if (handler_can_nest() || has_handler_on_our_stack(context))
        return false;
    return host_signals_due(context) || resume(context, code);
}
