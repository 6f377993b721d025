/* In a static program our wrappers take the place of the C library's functions, so these stand in
 * for them: by the library's inner names where the work is its own, or else by the system call. */
#include "base/next.h"
#include "signals/actions.h"

#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) extern __typeof__(pthread_create) __pthread_create;
__attribute__((weak)) extern __typeof__(execvpe) __execvpe;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* A weak reference takes nothing out of libc.a. These do, and bring the inner names along. */
__attribute__((used)) static void *const bring_along[] = {timer_create, pthread_exit, posix_spawnp,
                                                          abort};

static int with_errno(long result)
{
    if (result >= 0)
        return (int)result;
    errno = (int)-result;
    return -1;
}

static int set_mask(int how, const sigset_t *set, sigset_t *old)
{
    signal_bits bits = set ? bits_of(set) & host_signals() : 0;

    return (int)-SYS(SYS_rt_sigprocmask, how, set ? &bits : NULL, old, sizeof bits);
}

static int wait_for_signal(const sigset_t *set, siginfo_t *info, const void *timeout)
{
    int type;

    /* NOLINTNEXTLINE(cert-pos47-c): this is how a system call becomes a cancellation point */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
    long result = SYS(SYS_rt_sigtimedwait, set, info, timeout, sizeof(signal_bits));
    pthread_setcanceltype(type, NULL);
    return with_errno(result);
}

static int read_pending(sigset_t *set)
{
    return with_errno(SYS(SYS_rt_sigpending, set, sizeof(signal_bits)));
}

static int execute(const char *path, char *const arguments[], char *const environment[])
{
    return with_errno(SYS(SYS_execve, path, arguments, environment));
}

void *static_libc_function(const char *name)
{
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"pthread_create", __pthread_create},
        {"sigaction", __sigaction},
        {"__sigaction", __sigaction},
        {"pthread_sigmask", set_mask},
        {"sigtimedwait", wait_for_signal},
        {"sigpending", read_pending},
        {"execve", execute},
        {"execvpe", __execvpe},
    };

    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    }
    return NULL;
}
