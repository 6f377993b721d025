/* The calls by which a host gives up privileges or its view of the files. Before one, the live file
 * is made as large as it may need to be, while that is still allowed. After it, the watcher gives
 * up the same. */
#include "control/lock.h"
#include "control/profiler.h"
#include "interpose/wrapper.h"
#include "threads/watcher.h"

#include <sys/types.h>

static void under_control(void (*action)(void))
{
    struct control control;

    if (!profiler_any_is_running() || is_on_handler_stack())
        return;
    control_enter(&control);
    action();
    control_leave(&control);
}

static bool is_other_user(uid_t effective)
{
    return effective != (uid_t)-1 && effective != sys_geteuid();
}

#define WRAP_CHANGE(symbol, parameters, arguments, may_lose_files) \
    WRAPPER(int, symbol, parameters)                               \
    {                                                              \
        if (profiler_any_is_running() && (may_lose_files))         \
            under_control(profiler_secure_files);                  \
                                                                   \
        int result = REAL(symbol) arguments;                       \
        if (result == 0 && watcher_is_wanted())                    \
            under_control(watcher_follow_caller);                  \
        return result;                                             \
    }

WRAP_CHANGE(setuid, (uid_t user), (user), is_other_user(user))
WRAP_CHANGE(seteuid, (uid_t effective), (effective), is_other_user(effective))
WRAP_CHANGE(setreuid, (uid_t real, uid_t effective), (real, effective), is_other_user(effective))
WRAP_CHANGE(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved),
            is_other_user(effective))
WRAP_CHANGE(chroot, (const char *path), (path), true)
