/* Written for gperftools; valid as C and as C++. */
#include <gperftools/profiler.h>
#include <string.h>

#include "harness/spin.h"

#if defined(EXPECT_OUR_HEADER) && !defined(SAMPLER_H)
#error "gperftools' own header was found first"
#endif

static int keep(void *argument)
{
    return argument != NULL;
}

int main(int argc, char **argv)
{
    struct ProfilerOptions options;
    struct ProfilerState state;
    memset(&options, 0, sizeof options);
    options.filter_in_thread = keep;
    options.filter_in_thread_arg = &options;
    if (argc != 2 || !ProfilerStartWithOptions(argv[1], &options))
        return 1;
    ProfilerRegisterThread();
    spin();
    ProfilerFlush();
    ProfilerGetCurrentState(&state);
    ProfilerStop();
    return state.enabled && state.samples_gathered > 0 && !ProfilingIsEnabledForAllThreads() ? 0
                                                                                             : 2;
}
