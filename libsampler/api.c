/* gperftools' functions. */
#include "control.h"
#include "output/message.h"
#include "process/next.h"
#include "process/signals.h"
#include "process/thread_life.h"
#include "profiler.h"
#include "sigsafe/walk.h"

#include <errno.h>

EXPORT int ProfilerStartWithOptions(const char *fname, const struct ProfilerOptions *options)
{
    static struct place place;
    struct control control;
    int saved_errno = errno, error = -EBUSY;

    profiler_prepare();
    /* In a child of a bare clone, the lock may be held by a thread that is not there. */
    if (signals_are_ours()) {
        control_enter(&control);
        if (!profiler_is_running())
            error = fname ? place_for_name(&place, fname) : -EFAULT;
        if (!error)
            error = profiler_start(&place, fname, options);
        control_leave(&control);
    }
    errno = error ? -error : saved_errno;
    return !error;
}

EXPORT int ProfilerStart(const char *fname)
{
    return ProfilerStartWithOptions(fname, NULL);
}

static void under_control(void (*action)(void))
{
    struct control control;

    if (!signals_are_ours())
        return;
    control_enter(&control);
    action();
    control_leave(&control);
}

EXPORT void ProfilerStop(void)
{
    under_control(profiler_stop);
}

EXPORT void ProfilerFlush(void)
{
    under_control(profiler_flush);
}

EXPORT int ProfilingIsEnabledForAllThreads(void)
{
    return profiler_is_running();
}

EXPORT void ProfilerGetCurrentState(struct ProfilerState *state)
{
    struct ProfilerState copy = {0};
    struct control control;

    if (profiler_is_running()) {
        control_enter(&control);
        profiler_get_state(&copy);
        control_leave(&control);
    }
    *state = copy;
}

EXPORT void ProfilerRegisterThread(void)
{
    thread_self();
}

EXPORT void ProfilerEnable(void)
{
}

EXPORT void ProfilerDisable(void)
{
}

EXPORT int ProfilerGetStackTrace(void **result, int max_depth, int skip_count, const void *uc)
{
    const struct stack_extent unknown = {0};
    size_t skipped = skip_count > 0 ? (size_t)skip_count : 0;
    size_t limit = (size_t)max_depth + skipped;
    int stored = 0;
    struct walk walk;

    if (max_depth <= 0 || !signal_roles.sampling)
        return 0;
    limit = limit < TRACE_WHOLE_FRAMES ? limit : TRACE_WHOLE_FRAMES;

    live_frame frames[limit];
    walk_begin(&walk, frames, limit, current_thread ? &current_thread->is.stack : &unknown);
    if (uc)
        walk_by_cfi(&walk, uc);
    else
        walk_from_here(&walk);

    for (size_t i = skipped; i < walk.trace.depth; i++) {
        if (!(frames[i] & LIVE_PSEUDO))
            result[stored++] = (void *)(uintptr_t)(frames[i] & LIVE_ADDRESS_MASK);
    }
    return stored;
}
