/* gperftools' functions. */
#include "base/next.h"
#include "base/process.h"
#include "control/library.h"
#include "control/lock.h"
#include "control/profiler.h"
#include "unwind/own_code.h"

#include <errno.h>

EXPORT int ProfilerStartWithOptions(const char *fname, const struct ProfilerOptions *options)
{
    static struct destination destination;
    struct control control;
    int saved_errno = errno, error = -EBUSY;

    if (library_superseder())
        return library_superseder()->start(fname, options);
    library_prepare_to_profile();
    /* In a child of vfork, or of a bare clone on an old kernel, the lock is another process's. */
    if (process_is_owner()) {
        control_enter(&control);
        if (!profiler_is_running(MAIN_PROFILE))
            error = fname ? destination_for_name(&destination, fname) : -EFAULT;
        if (!error)
            error = profiler_start(MAIN_PROFILE, &destination, fname, options);
        control_leave(&control);
    }
    errno = error ? -error : saved_errno;
    return !error;
}

EXPORT int ProfilerStart(const char *fname)
{
    return ProfilerStartWithOptions(fname, NULL);
}

static void under_control(void (*action)(enum profile_role))
{
    struct control control;

    if (!profiler_is_running(MAIN_PROFILE))
        return;
    control_enter(&control);
    action(MAIN_PROFILE);
    control_leave(&control);
}

EXPORT void ProfilerStop(void)
{
    if (library_superseder())
        library_superseder()->stop();
    under_control(profiler_stop);
}

EXPORT void ProfilerFlush(void)
{
    if (library_superseder())
        library_superseder()->flush();
    under_control(profiler_flush);
}

EXPORT int ProfilingIsEnabledForAllThreads(void)
{
    return library_superseder() ? library_superseder()->is_enabled()
                                : profiler_is_running(MAIN_PROFILE);
}

EXPORT void ProfilerGetCurrentState(struct ProfilerState *state)
{
    struct ProfilerState copy = {0};
    struct control control;

    if (library_superseder()) {
        library_superseder()->get_state(&copy);
    } else if (profiler_is_running(MAIN_PROFILE)) {
        control_enter(&control);
        profiler_get_state(MAIN_PROFILE, &copy);
        control_leave(&control);
    }
    *state = copy;
}

EXPORT void ProfilerRegisterThread(void)
{
    if (library_superseder())
        library_superseder()->register_thread();
    else
        library_thread_self();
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

    if (max_depth <= 0)
        return 0;
    library_find_modules();
    limit = limit < TRACE_WHOLE_FRAMES ? limit : TRACE_WHOLE_FRAMES;

    live_frame frames[limit];
    walk_begin(&walk, own_code(),
               reader_of_own_thread(current_thread ? &current_thread->stack : &unknown), frames,
               limit);
    walk.can_follow = false; /* this may be a small stack of the host's, as for a coroutine */
    if (uc)
        walk_by_cfi(&walk, uc);
    else
        walk_from_here(&walk);

    /* The caller could not tell where frames are missing, so the stack ends there. */
    for (size_t i = 0; i < walk.trace.depth && !(frames[i] & LIVE_PSEUDO); i++) {
        if (i >= skipped)
            result[stored++] = (void *)(uintptr_t)(frames[i] & LIVE_ADDRESS_MASK);
    }
    return stored;
}
