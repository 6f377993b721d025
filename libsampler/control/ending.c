#include "control/ending.h"

#include "base/process.h"
#include "control/lock.h"
#include "control/profiler.h"

/* The first thread to have called _exit. */
static atomic_int exiting_tid;

struct action {
    void (*function)(void);
};

static void run_action(void *action)
{
    ((struct action *)action)->function();
}

void with_running_profiles(void (*function)(void))
{
    struct control control;

    /* The host's filter runs on the handler's stack, with its thread claimed. */
    if (!profiler_is_busy() || is_on_handler_stack())
        return;
    control_enter(&control);
    call_on_handler_stack(run_action, &(struct action){function});
    control_leave(&control);
}

/* But for our delay, that other call would have ended the process by now, with its own status. */
static void give_way_to_bare_exit(void)
{
    while (exiting_tid && exiting_tid != sys_gettid() && process_is_owner() &&
           !is_on_handler_stack())
        sys_pause_briefly();
}

void run_at_exit(void (*function)(void))
{
    with_running_profiles(function);
    give_way_to_bare_exit();
}

static void stop_measuring_time(void)
{
    for (enum profile_role role = 0; role < TIME_ROLES; role++)
        profiler_stop(role);
}

void stop_at_exit(void)
{
    run_at_exit(stop_measuring_time);
}

void stop_at_bare_exit(void)
{
    int none = 0;

    /* A handler that jumped out of this call would leave the others waiting. */
    if (profiler_is_busy()) {
        signals_block();
        atomic_compare_exchange_strong(&exiting_tid, &none, sys_gettid());
    }
    with_running_profiles(profiler_stop_at_bare_exit);
    give_way_to_bare_exit();
}

void ending_reset_after_fork(void)
{
    exiting_tid = 0;
}
