/* What happens when the library is loaded, and when the process exits: CPUPROFILE and its kin. */
#include "base/environment.h"
#include "control/ending.h"
#include "control/library.h"
#include "control/lock.h"
#include "control/toggle.h"
#include "output/message.h"
#include "output/run.h"
#include "signals/actions.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static const struct profile_variable variables[TIME_ROLES] = {
    {"CPUPROFILE", "", "CPUPROFILE_USE_PID"},
    {"WALLPROFILE", "", "CPUPROFILE_USE_PID"},
};
static struct destination destinations[TIME_ROLES];

static void await_toggle(enum profile_role role, int number)
{
    static bool was_tried, is_installed;
    struct control control;

    toggle_add_profile(role, &destinations[role]);
    if (!was_tried && !(is_installed = signals_install_if_default(number, toggle_on_signal)))
        MESSAGE("the signal in CPUPROFILESIGNAL is already in use; not profiling");
    was_tried = true;
    if (!is_installed)
        return;
    control_enter(&control);
    toggle_join_open_window(role);
    control_leave(&control);
}

static void start_from_environment(enum profile_role role, const char *name)
{
    struct destination *destination = &destinations[role];
    struct control control;

    if (!library_prepare_for_variable(destination, &variables[role]))
        return;
    destination_leave_mark(destination);

    int toggle_signal = settings_signal("CPUPROFILESIGNAL", "not profiling");
    if (toggle_signal > 0) {
        await_toggle(role, toggle_signal);
    } else if (toggle_signal == 0) {
        control_enter(&control);
        if (profiler_start(role, destination, name, NULL) == -EBUSY && role == WALL_PROFILE &&
            profiler_is_running(MAIN_PROFILE))
            MESSAGE("CPUPROFILE_REALTIME has taken the wall clock; not writing ", name);
        control_leave(&control);
    }
}

static void after_fork_in_child(void)
{
    for (enum profile_role role = 0; role < TIME_ROLES; role++)
        destinations[role].is_root = false;
    library_after_fork_in_child();
}

/* Early, so that in a static program the host's constructors are sampled too. */
__attribute__((constructor(102))) static void on_load(void)
{
    int saved_errno = errno;

    if (library_superseder())
        return;
    library_init();
    pthread_atfork(NULL, library_after_fork_in_parent, after_fork_in_child);
    at_quick_exit(stop_at_exit);
    for (enum profile_role role = 0; role < TIME_ROLES; role++) {
        const char *name = environment_get(variables[role].name);

        if (name && *name)
            start_from_environment(role, name);
    }
    errno = saved_errno;
}

__attribute__((destructor(102))) static void on_exit_stop(void)
{
    stop_at_exit();
}
