#include "interpose/leaving.h"

#include "control/lock.h"
#include "control/profiler.h"

/* The host's filter runs on the handler's stack, with its thread claimed. */
static bool may_touch_profiles(void)
{
    return profiler_any_is_running() && !is_on_handler_stack();
}

void before_leaving(enum live_end end)
{
    struct control control;

    if (!may_touch_profiles())
        return;
    control_enter(&control);
    profiler_leave(end);
    control_leave(&control);
}

void after_staying(void)
{
    struct control control;

    if (!may_touch_profiles())
        return;
    control_enter(&control);
    profiler_return();
    control_leave(&control);
}

void before_exec(struct handover *handover)
{
    before_leaving(LIVE_END_EXEC);
    hand_over_signals(handover);
}

void after_failed_exec(const struct handover *handover)
{
    take_back_signals(handover);
    after_staying();
}
