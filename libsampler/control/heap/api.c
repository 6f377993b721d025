/* gperftools' functions for the heap. */
#include "base/next.h"
#include "base/process.h"
#include "control/heap/dumps.h"
#include "control/heap/life.h"
#include "control/library.h"
#include "control/lock.h"
#include "control/profiler.h"
#include "gperftools/heap-profiler.h"
#include "output/message.h"
#include "sources/heap/heap.h"

#include <errno.h>
#include <stdlib.h>

EXPORT const struct sampler_api sampler_heap_api = {
    ProfilerStartWithOptions,
    ProfilerStop,
    ProfilerFlush,
    ProfilingIsEnabledForAllThreads,
    ProfilerGetCurrentState,
    ProfilerRegisterThread,
    ProfilerSetLabel,
    ProfilerClearLabels,
};

void heap_note_deep_binding(void)
{
    if (library_is_awake() && process_is_owner())
        heap_note_fact(HEAP_ALLOCATOR_ERROR,
                       "a plugin was loaded with RTLD_DEEPBIND or dlmopen: what it allocates is "
                       "not counted, and what it frees stays in use here (load it without)");
}

static int name_profile(struct destination *destination, const char *prefix)
{
    int error = destination_for_name(destination, prefix);
    struct text base = destination_add_suffix(destination, HEAP_SUFFIX);

    return !error && base.cut ? -ENAMETOOLONG : error;
}

EXPORT void HeapProfilerStart(const char *prefix)
{
    static struct destination destination;
    struct control control;
    int saved_errno = errno;

    library_prepare_to_profile();
    heap_prepare();
    errno = saved_errno;
    if (!prefix || !process_is_owner())
        return;
    control_enter(&control);
    if (!profiler_is_running(HEAP_PROFILE)) {
        if (name_profile(&destination, prefix) == 0)
            heap_start(&destination, prefix);
        else
            MESSAGE("cannot use \"", prefix, "\" as the prefix of a heap profile; not profiling");
    }
    control_leave(&control);
}

EXPORT int IsHeapProfilerRunning(void)
{
    return profiler_is_running(HEAP_PROFILE);
}

EXPORT void HeapProfilerStop(void)
{
    struct control control;

    if (!profiler_is_running(HEAP_PROFILE))
        return;
    control_enter(&control);
    profiler_stop(HEAP_PROFILE);
    control_leave(&control);
}

EXPORT void HeapProfilerDump(const char *reason)
{
    dump_now(reason ? reason : "");
}

EXPORT char *GetHeapProfile(void)
{
    struct byte_buffer text = {0};
    struct control control;

    if (profiler_is_running(HEAP_PROFILE)) {
        control_enter(&control);
        dump_to_text(&text);
        control_leave(&control);
    }
    byte_buffer_append(&text, "", 1);
    is_in_own_work = true;

    char *copy = text.failed ? NULL : malloc(text.size);
    is_in_own_work = false;
    if (copy)
        __builtin_memcpy(copy, text.data, text.size);
    byte_buffer_release(&text);
    return copy;
}
