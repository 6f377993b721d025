#include "interpose/leaving.h"

#include "control/profiler.h"

static atomic_bool may_be_sandboxed;

void before_sandboxing(void)
{
    if (!profiler_any_is_running() || may_be_sandboxed)
        return;
    with_running_profiles(profiler_secure_files);
    may_be_sandboxed = true;
}

void before_exit(void)
{
    if (!may_be_sandboxed)
        stop_at_bare_exit();
}

static void leave_for_good(void)
{
    profiler_leave(LIVE_END_NORMAL);
}

static void leave_for_exec(void)
{
    profiler_leave(LIVE_END_EXEC);
}

void before_daemon(void)
{
    with_running_profiles(leave_for_good);
}

void after_staying(void)
{
    with_running_profiles(profiler_return);
}

void before_exec(struct handover *handover)
{
    with_running_profiles(leave_for_exec);
    hand_over_signals(handover);
}

void after_failed_exec(const struct handover *handover)
{
    take_back_signals(handover);
    after_staying();
}
