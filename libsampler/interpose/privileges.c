/* The calls by which a host gives up privileges or its view of the files. Before one, the live file
 * is made as large as it may need to be, while that is still allowed. After it, the watcher gives
 * up the same. */
#include "control/profiler.h"
#include "control/signal_choice.h"
#include "interpose/leaving.h"
#include "interpose/wrapper.h"
#include "threads/watcher.h"

#include <sched.h>
#include <sys/types.h>
#include <unistd.h>

static bool is_other_user(uid_t effective)
{
    return effective != (uid_t)-1 && effective != sys_geteuid();
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` has its own */
#define WRAP_CHANGE(symbol, parameters, arguments, may_lose_files) \
    WRAPPER(int, symbol, parameters)                               \
    {                                                              \
        if (profiler_any_is_running() && (may_lose_files))         \
            with_running_profiles(profiler_secure_files);          \
                                                                   \
        int result = REAL(symbol) arguments;                       \
        if (result == 0 && watcher_is_wanted())                    \
            with_running_profiles(watcher_follow_caller);          \
        return result;                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_CHANGE(setuid, (uid_t user), (user), is_other_user(user))
WRAP_CHANGE(seteuid, (uid_t effective), (effective), is_other_user(effective))
WRAP_CHANGE(setreuid, (uid_t real, uid_t effective), (real, effective), is_other_user(effective))
WRAP_CHANGE(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved),
            is_other_user(effective))
WRAP_CHANGE(chroot, (const char *path), (path), true)
WRAP_CHANGE(setgid, (gid_t group), (group), false)
WRAP_CHANGE(setegid, (gid_t effective), (effective), false)
WRAP_CHANGE(setregid, (gid_t real, gid_t effective), (real, effective), false)
WRAP_CHANGE(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved), false)
WRAP_CHANGE(setgroups, (size_t count, const gid_t *groups), (count, groups), false)
WRAP_CHANGE(initgroups, (const char *user, gid_t group), (user, group), false)
WRAP_CHANGE(capset, (void *header, const void *data), (header, data), false)

/* Without root, a seccomp filter must be announced by PR_SET_NO_NEW_PRIVS. */
#define WRAP_PRCTL(symbol)                                             \
    WRAPPER(int, symbol, (int option, long a, long b, long c, long d)) \
    {                                                                  \
        if (!HAS_FOUND_NEXT(symbol))                                   \
            return (int)syscall(SYS_prctl, option, a, b, c, d);        \
        if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) \
            before_sandboxing();                                       \
        return REAL(symbol)(option, a, b, c, d);                       \
    }

WRAP_PRCTL(prctl)
#ifdef HAS_TIME64_FORMS
WRAP_PRCTL(__prctl_time64)
#endif

/* The kernel refuses some changes of namespace to a process that has a second thread, so the
 * watcher is ended, and started again inside. But once the children are to have another pid
 * namespace, no thread can be started. */
static bool before_namespaces(int kinds)
{
    bool restarts_watcher =
        host_has_one_thread() && (!(kinds & CLONE_NEWPID) || (kinds & CLONE_NEWUSER));

    if (kinds & (CLONE_NEWNS | CLONE_NEWUSER))
        with_running_profiles(profiler_secure_files);
    if (restarts_watcher)
        with_running_profiles(watcher_pause);
    return restarts_watcher;
}

static int kind_of_namespace(int fd)
{
    const unsigned long get_type = 0xb703; /* NS_GET_NSTYPE */
    long kind = SYS(SYS_ioctl, fd, get_type);

    return kind < 0 ? 0 : (int)kind;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` has its own */
#define WRAP_NAMESPACES(symbol, parameters, arguments, kinds)                          \
    WRAPPER(int, symbol, parameters)                                                   \
    {                                                                                  \
        bool restarts_watcher = profiler_any_is_running() && before_namespaces(kinds); \
        int result = REAL(symbol) arguments;                                           \
                                                                                       \
        if (restarts_watcher)                                                          \
            with_running_profiles(watcher_resume);                                     \
        return result;                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_NAMESPACES(unshare, (int kinds), (kinds), kinds)
WRAP_NAMESPACES(setns, (int fd, int kinds), (fd, kinds), kinds ? kinds : kind_of_namespace(fd))
