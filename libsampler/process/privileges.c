/* A descendant makes its live file at its first sample. One that is about to give up root or its
 * view of the files, as daemons do, makes it while it still can. */
#include "process/next.h"
#include "process/signals.h"
#include "process/threads.h"

#include <unistd.h>

DECLARE_NEXT(setuid);
DECLARE_NEXT(seteuid);
DECLARE_NEXT(setreuid);
DECLARE_NEXT(setresuid);
DECLARE_NEXT(chroot);

static void open_store(struct recording *recording)
{
    recording_is_open(recording);
}

static void prepare_for_user(uid_t effective)
{
    if (effective != (uid_t)-1 && effective != geteuid() && signals_are_ours())
        with_running_recording(open_store);
}

EXPORT int setuid(uid_t user)
{
    prepare_for_user(user);
    return NEXT(setuid)(user);
}

EXPORT int seteuid(uid_t effective)
{
    prepare_for_user(effective);
    return NEXT(seteuid)(effective);
}

EXPORT int setreuid(uid_t real, uid_t effective)
{
    prepare_for_user(effective);
    return NEXT(setreuid)(real, effective);
}

EXPORT int setresuid(uid_t real, uid_t effective, uid_t saved)
{
    prepare_for_user(effective);
    return NEXT(setresuid)(real, effective, saved);
}

EXPORT int chroot(const char *path)
{
    if (signals_are_ours())
        with_running_recording(open_store);
    return NEXT(chroot)(path);
}
