/* What happens when the library is loaded, and when the process exits: CPUPROFILE and its kin. */
#include "base/environment.h"
#include "base/error_text.h"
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

static const char *const variables[PROFILE_ROLES] = {"CPUPROFILE", "WALLPROFILE"};
static struct destination destinations[PROFILE_ROLES];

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
    int error = destination_from_environment(destination, variables[role]);
    bool is_quiet = !destination->is_root && !settings_verbose();
    struct control control;

    message_set_quiet(is_quiet || destination->follows_exec);
    library_prepare_to_profile();
    message_set_quiet(is_quiet);
    if (error) {
        MESSAGE("cannot write ", name, ": ", error_text(-error), "; not profiling");
        return;
    }

    int toggle_signal = settings_toggle_signal();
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
    for (enum profile_role role = 0; role < PROFILE_ROLES; role++)
        destinations[role].is_root = false;
    library_after_fork_in_child();
}

/* Early, so that in a static program the host's constructors are sampled too. */
__attribute__((constructor(102))) static void on_load(void)
{
    int saved_errno = errno;

    describe_this_process();
    library_init();
    pthread_atfork(NULL, library_after_fork_in_parent, after_fork_in_child);
    at_quick_exit(stop_at_exit);
    for (enum profile_role role = 0; role < PROFILE_ROLES; role++) {
        const char *name = environment_get(variables[role]);

        if (name && *name)
            start_from_environment(role, name);
    }
    errno = saved_errno;
}

__attribute__((destructor(102))) static void on_exit_stop(void)
{
    stop_at_exit();
}
