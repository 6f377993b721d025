#include "waits/wait.h"

#include "base/files.h"
#include "base/text.h"
#include "waits/futex.h"

/* Beside the kinds: what must be looked at to find one. */
enum { BY_FUTEX = WAITS_FOR_CPU + 1, BY_DESCRIPTOR, BY_STATE, BY_KERNEL_FUNCTION };

/* Calls that are the same on every architecture, and newer than some headers. */
enum {
    IO_URING_ENTER = 426,
    CLONE3 = 435,
    EPOLL_PWAIT2 = 441,
    FUTEX_WAITV = 449,
    FUTEX2_WAIT = 455
};

/* With no descriptor to watch, these are a way to sleep. */
static int polling_among(uintptr_t count)
{
    return (int)count ? WAITS_FOR_POLLING : WAITS_FOR_SLEEP;
}

#ifdef SYS_poll
/* AArch64 lacks these. */
static int kind_of_old_call(const struct blocked_call *call)
{
    switch (call->number) {
    case SYS_poll:
        return polling_among(call->arguments[1]);
    case SYS_select:
        return polling_among(call->arguments[0]);
    case SYS_epoll_wait:
        return WAITS_FOR_POLLING;
    case SYS_pause:
        return WAITS_FOR_SLEEP;
    case SYS_vfork:
        return WAITS_FOR_CHILD;
    case SYS_open:
        return BY_KERNEL_FUNCTION;
    default:
        return BY_STATE;
    }
}
#endif

#ifdef __i386__
static int kind_of_own_call(const struct blocked_call *call)
{
    enum { IPC_SEMOP = 1, IPC_SEMTIMEDOP = 4 };

    switch (call->number) {
    case SYS_futex_time64:
        return BY_FUTEX;
    case SYS_ppoll_time64:
        return polling_among(call->arguments[1]);
    case SYS__newselect:
    case SYS_pselect6_time64:
        return polling_among(call->arguments[0]);
    case SYS_clock_nanosleep_time64:
    case SYS_rt_sigtimedwait_time64:
        return WAITS_FOR_SLEEP;
    case SYS_waitpid:
        return WAITS_FOR_CHILD;
    case SYS_socketcall:
    case SYS_recvmmsg_time64:
        return WAITS_FOR_NETWORK;
    case SYS_fcntl64:
    case SYS_semtimedop_time64:
        return WAITS_FOR_LOCK;
    case SYS_ipc:
        return (uint16_t)call->arguments[0] == IPC_SEMOP ||
                       (uint16_t)call->arguments[0] == IPC_SEMTIMEDOP
                   ? WAITS_FOR_LOCK
                   : WAITS_FOR_PIPE;
    case SYS_sendfile64:
        return BY_DESCRIPTOR;
    case SYS_mmap2:
        return WAITS_FOR_OTHER;
    default:
        return kind_of_old_call(call);
    }
}
#else
static int kind_of_own_call(const struct blocked_call *call)
{
    switch (call->number) {
    case SYS_accept:
        return WAITS_FOR_NETWORK;
    case SYS_semop:
    case SYS_semtimedop:
        return WAITS_FOR_LOCK;
    case SYS_msgsnd:
    case SYS_msgrcv:
        return WAITS_FOR_PIPE;
    default:
#ifdef SYS_poll
        return kind_of_old_call(call);
#else
        return BY_STATE;
#endif
    }
}
#endif

static int kind_of_call(const struct blocked_call *call)
{
    switch (call->number) {
    case SYS_futex:
        return BY_FUTEX;
    case FUTEX_WAITV:
    case FUTEX2_WAIT:
        return WAITS_FOR_CONDITION;
    case SYS_flock:
    case SYS_fcntl: /* which otherwise does not wait */
        return WAITS_FOR_LOCK;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        return WAITS_FOR_SLEEP;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_clone: /* as vfork */
    case CLONE3:
        return WAITS_FOR_CHILD;
    case SYS_ppoll:
        return polling_among(call->arguments[1]);
    case SYS_pselect6:
        return polling_among(call->arguments[0]);
    case SYS_epoll_pwait:
    case EPOLL_PWAIT2:
    case IO_URING_ENTER:
        return WAITS_FOR_POLLING;
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
        return WAITS_FOR_NETWORK;
    case SYS_tee:
    case SYS_vmsplice:
    case SYS_mq_timedsend:
    case SYS_mq_timedreceive:
        return WAITS_FOR_PIPE;
    case SYS_io_getevents:
    case SYS_fsync:
    case SYS_fdatasync:
        return WAITS_FOR_DISK;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_sendfile:
    case SYS_splice:
        return BY_DESCRIPTOR;
    case SYS_openat:
    case SYS_restart_syscall:
        return BY_KERNEL_FUNCTION;
    case SYS_mmap: /* these cannot be interrupted either, but wait for the address space */
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_brk:
    case SYS_membarrier:
        return WAITS_FOR_OTHER;
    default:
        return kind_of_own_call(call);
    }
}

struct text_kind {
    const char *text;
    int kind;
};

/* The first entry that the subject contains; the last has the empty text. */
static int kind_by_text(const char *subject, const struct text_kind *entry)
{
    for (;; entry++) {
        for (const char *at = subject;; at++) {
            if (text_starts_with(at, entry->text))
                return entry->kind;
            if (!*at)
                break;
        }
    }
}

/* It reads the link and does not follow it, since a file's server may be this very process. */
static int kind_of_descriptor(const char *task, int descriptor)
{
    static const struct text_kind nameless[] = {
        {"socket:", WAITS_FOR_NETWORK},
        {"pipe:", WAITS_FOR_PIPE},
        {"eventfd", WAITS_FOR_CONDITION},
        {"timerfd", WAITS_FOR_SLEEP},
        {"signalfd", WAITS_FOR_SLEEP},
        {"notify", WAITS_FOR_POLLING},
        {"", BY_STATE},
    };
    char buffer[80], target[32] = {0};
    struct text path = text_copy(buffer, sizeof buffer, task);

    text_add(&path, "/fd/");
    text_add_number(&path, (unsigned)descriptor, 10);
    SYS(SYS_readlinkat, AT_FDCWD, buffer, target, sizeof target - 1);
    if (target[0] != '/')
        return kind_by_text(target, nameless);
    return text_starts_with(target, "/dev/") ? BY_STATE : BY_KERNEL_FUNCTION;
}

/* For a named pipe, a file on FUSE, and a wait that goes on after the process was stopped. */
static int kind_of_kernel_function(const char *task)
{
    static const struct text_kind functions[] = {
        {"pipe", WAITS_FOR_PIPE},       {"wait_for_partner", WAITS_FOR_PIPE},
        {"fifo", WAITS_FOR_PIPE},       {"futex", BY_FUTEX},
        {"nanosleep", WAITS_FOR_SLEEP}, {"poll", WAITS_FOR_POLLING},
        {"fuse", WAITS_FOR_DISK},       {"request_wait_answer", WAITS_FOR_DISK},
        {"", WAITS_FOR_OTHER},
    };
    char function[64];

    task_read_file(task, "/wchan", function, sizeof function);
    return kind_by_text(function, functions);
}

struct wait wait_of(const struct waiter *waiter)
{
    int kind = kind_of_call(&waiter->call);

    if (kind == BY_DESCRIPTOR)
        kind = kind_of_descriptor(waiter->task, (int)waiter->call.arguments[0]);
    if (kind == BY_STATE || kind == BY_KERNEL_FUNCTION) {
        char state = task_state(waiter->task);

        if (state == 'R')
            return (struct wait){.kind = WAITS_FOR_CPU};
        /* Waits for storage are those that no signal can interrupt. */
        if (state == 'D')
            kind = WAITS_FOR_DISK;
        else
            kind = kind == BY_STATE ? WAITS_FOR_OTHER : kind_of_kernel_function(waiter->task);
    }
    return kind == BY_FUTEX ? futex_wait_of(waiter) : (struct wait){.kind = (uint8_t)kind};
}
