/* What happens when the library is loaded, and when the process exits: CPUPROFILE and its kin. */
#include "control.h"
#include "format/error_text.h"
#include "format/text.h"
#include "output/message.h"
#include "process/environment.h"
#include "process/signals.h"
#include "process/thread_life.h"
#include "profiler.h"
#include "settings.h"

#include <errno.h>

static struct place place;

/* Each profile that CPUPROFILESIGNAL starts is a run of its own: NAME.0, NAME.1 and so on. */
static void toggle_profile(void)
{
    static struct place numbered;
    static char buffer[PATH_MAX];
    static unsigned count;
    struct text name = text_in(buffer, sizeof buffer);

    if (profiler_is_running()) {
        profiler_stop();
        return;
    }
    text_add(&name, place.base);
    if (!place.is_root || place.has_pid_suffix) {
        text_add(&name, "_");
        text_add_number(&name, (uint64_t)sys_getpid(), 10);
    }
    text_add(&name, ".");
    text_add_number(&name, count++, 10);
    if (place_for_name(&numbered, buffer) == 0)
        profiler_start(&numbered, buffer, NULL);
}

static void on_toggle_signal(int number)
{
    (void)number;
    if (signals_are_ours())
        control_request(toggle_profile);
}

static void await_toggle_signal(int number)
{
    if (signals_install_if_default(number, on_toggle_signal))
        profiler_keep_watcher();
    else
        MESSAGE("the signal in CPUPROFILESIGNAL is already in use; not profiling");
}

static void start_from_environment(const char *name)
{
    int error = place_from_environment(&place, name);
    bool is_quiet = !place.is_root && !settings_verbose();
    struct control control;

    message_set_quiet(is_quiet || place.follows_exec);
    profiler_prepare();
    message_set_quiet(is_quiet);
    if (error) {
        MESSAGE("cannot write ", name, ": ", error_text(-error), "; not profiling");
        return;
    }

    int toggle_signal = settings_toggle_signal();
    if (toggle_signal > 0) {
        await_toggle_signal(toggle_signal);
    } else if (toggle_signal == 0) {
        control_enter(&control);
        profiler_start(&place, name, NULL);
        control_leave(&control);
    }
}

static void after_fork(void)
{
    place.is_root = false;
    profiler_after_fork();
}

/* Early, so that in a static program the host's constructors are sampled too. */
__attribute__((constructor(102))) static void on_load(void)
{
    int saved_errno = errno;
    const char *name = environment_get("CPUPROFILE");

    process_init();
    pthread_atfork(NULL, NULL, after_fork);
    if (name && *name)
        start_from_environment(name);
    errno = saved_errno;
}

__attribute__((destructor(102))) static void on_exit_stop(void)
{
    ProfilerStop();
}
