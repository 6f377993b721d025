#include "outside/event_kinds.h"

#include <linux/perf_event.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

static const struct counted_event events[] = {
    {"page-faults", "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, false},
    {"major-faults", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, false},
    {"context-switches", "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false},
    {"instructions", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false},
    {"cache-misses", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, false},
    {"branch-misses", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, false},
};

const struct counted_event *find_counted_event(const char *name)
{
    for (size_t i = 0; *name && i < COUNT_OF(events); i++)
        if (strcmp(name, events[i].name) == 0 || strcmp(name, events[i].alias) == 0)
            return &events[i];
    return NULL;
}

const char *counted_event_names(void)
{
    const char *list = events[0].name;

    for (size_t i = 1; i < COUNT_OF(events); i++)
        list = intern_format("%s, %s", list, events[i].name);
    return list;
}
