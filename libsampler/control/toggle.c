#include "control/toggle.h"

#include "base/process.h"
#include "control/lock.h"

static const struct destination *destinations[PROFILE_ROLES];

void toggle_add_profile(enum profile_role role, const struct destination *destination)
{
    destinations[role] = destination;
}

/* Each is a run of its own: NAME.0, NAME.1 and so on. */
static void start_numbered(enum profile_role role, unsigned number)
{
    static struct destination numbered;
    static char buffer[PATH_MAX];
    const struct destination *destination = destinations[role];
    struct text name = text_copy(buffer, sizeof buffer, destination->base);

    if (!destination->is_root || destination->has_pid_suffix)
        add_pid_suffix(&name, (uint32_t)sys_getpid(), 1);
    text_add(&name, ".");
    text_add_number(&name, number, 10);
    if (destination_for_name(&numbered, buffer) == 0)
        profiler_start(role, &numbered, buffer, NULL);
}

static void toggle(void)
{
    static unsigned count;
    bool was_running = profiler_any_is_running();

    for (enum profile_role role = 0; role < PROFILE_ROLES; role++) {
        if (was_running)
            profiler_stop(role);
        else if (destinations[role])
            start_numbered(role, count);
    }
    count += !was_running;
}

static void request_toggle(void *unused)
{
    (void)unused;
    control_request(toggle);
}

/* Writing a profile needs more stack than the one that the signal came on may have. */
void toggle_on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    if (process_is_owner())
        call_on_handler_stack(request_toggle, NULL);
}
