#include "profile/events.h"

#include <stdlib.h>

void timeline_release(struct timeline *timeline)
{
    free(timeline->events.items);
    free(timeline->heap_levels.items);
    free(timeline->origins[0].items);
    free(timeline->origins[1].items);
    *timeline = (struct timeline){0};
}

void timeline_renumber_samples(struct timeline *timeline, const uint32_t *ids)
{
    size_t kept = 0;

    for (size_t i = 0; i < timeline->events.count; i++) {
        struct event event = timeline->events.items[i];

        event.sample = ids[event.sample];
        if (event.sample != NO_ID)
            timeline->events.items[kept++] = event;
    }
    timeline->events.count = kept;
}

void timeline_renumber_processes(struct timeline *timeline, const uint32_t *ids)
{
    size_t kept = 0;

    for (size_t i = 0; i < timeline->heap_levels.count; i++) {
        struct heap_level level = timeline->heap_levels.items[i];

        level.process = ids[level.process];
        if (level.process != NO_ID)
            timeline->heap_levels.items[kept++] = level;
    }
    timeline->heap_levels.count = kept;
}
