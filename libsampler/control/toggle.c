#include "control/toggle.h"

#include "base/process.h"
#include "control/lock.h"
#include "output/open_window.h"
#include "store/process_facts.h"

static const struct destination *destinations[TIME_ROLES];
static struct destination numbered;
static unsigned windows;

void toggle_add_profile(enum profile_role role, const struct destination *destination)
{
    destinations[role] = destination;
}

static void set_number(enum process_fact fact, uint64_t number, unsigned base)
{
    char buffer[24];
    struct text digits = text_in(buffer, sizeof buffer);

    if (number)
        text_add_number(&digits, number, base);
    process_fact_set(fact, buffer);
}

/* By these symprof finds the other processes' parts of a window, whatever their numbers. */
static void describe_window(uint64_t start_ns)
{
    const struct destination *first =
        destinations[destinations[MAIN_PROFILE] ? MAIN_PROFILE : WALL_PROFILE];

    set_number(PROCESS_FAMILY, start_ns ? first->run : 0, 16);
    set_number(PROCESS_WINDOW_NS, start_ns, 10);
}

void toggle_join_open_window(enum profile_role role)
{
    struct open_window window;

    if (destinations[role]->is_root || !find_open_window(destinations[role], &numbered, &window))
        return;
    windows = window.number + 1;
    describe_window(window.start_ns);
    profiler_start(role, &numbered, numbered.base, NULL);
}

/* Each is a run of its own: NAME.0, NAME.1 and so on. */
static void start_numbered(enum profile_role role, unsigned number)
{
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
    bool was_running = profiler_measures_time();

    if (!was_running)
        describe_window((uint64_t)sys_clock_ns(CLOCK_REALTIME));
    for (enum profile_role role = 0; role < TIME_ROLES; role++) {
        if (was_running)
            profiler_stop(role);
        else if (destinations[role])
            start_numbered(role, windows);
    }
    if (was_running)
        describe_window(0);
    else
        windows++;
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
