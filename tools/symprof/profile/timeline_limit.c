#include "profile/timeline_limit.h"

#include <string.h>
#include <sys/param.h>

/* The events or the heap levels of one side. */
struct entries {
    struct profile *profile;
    bool of_heap, of_base;
};

/* Before any other time, if the entry is the other side's. */
static int64_t end_of(struct entries entries, size_t index)
{
    const struct profile *profile = entries.profile;

    if (entries.of_heap) {
        const struct heap_level *level = &profile->timeline.heap_levels.items[index];
        bool is_base = profile->processes.items[level->process].base == 1;

        return is_base == entries.of_base ? level->time_ns : INT64_MIN;
    }

    const struct event *event = &profile->timeline.events.items[index];
    bool is_base = profile->samples.items[event->sample].is_base;
    return is_base == entries.of_base ? event_end(event) : INT64_MIN;
}

static size_t count_after(struct entries entries, int64_t time_ns)
{
    const struct timeline *timeline = &entries.profile->timeline;
    size_t all = entries.of_heap ? timeline->heap_levels.count : timeline->events.count, count = 0;

    for (size_t i = 0; i < all; i++)
        count += end_of(entries, i) > time_ns;
    return count;
}

/* A time that MAX_EVENTS end after, or fewer if some tie. A search needs no memory, as a sort does.
 */
static int64_t find_cut(struct entries entries, size_t count)
{
    int64_t low = INT64_MAX, high = EARLIEST_NS;

    for (size_t i = 0; i < count; i++) {
        int64_t end_ns = end_of(entries, i);

        low = end_ns == INT64_MIN ? low : MIN(low, end_ns);
        high = MAX(high, end_ns);
    }
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        size_t later = count_after(entries, middle);

        if (later > MAX_EVENTS)
            low = middle + 1;
        else if (later == MAX_EVENTS)
            return middle;
        else
            high = middle;
    }
    return low;
}

static void mark_dropped(struct entries entries, int64_t cut_ns)
{
    for (size_t i = 0; i < entries.profile->processes.count; i++) {
        struct process *process = &entries.profile->processes.items[i];
        bool has_ended = process->wall_ns >= 0 && strcmp(process->end, END_OPEN) != 0;
        int64_t end_ns = has_ended ? process->timeline_ns + process->wall_ns : cut_ns;

        if (is_heap_record(process) == entries.of_heap && (process->base == 1) == entries.of_base &&
            keeps_timeline(process) && process->timeline_ns < cut_ns)
            process->dropped_until_ns = MAX(process->dropped_until_ns, MIN(cut_ns, end_ns));
    }
}

static void drop_old(struct entries entries)
{
    struct timeline *timeline = &entries.profile->timeline;
    size_t *count = entries.of_heap ? &timeline->heap_levels.count : &timeline->events.count;
    size_t kept = 0;

    if (*count <= MAX_EVENTS || count_after(entries, INT64_MIN) <= MAX_EVENTS)
        return;

    int64_t cut_ns = find_cut(entries, *count), dropped_until_ns = 0;
    for (size_t i = 0; i < *count; i++) {
        int64_t end_ns = end_of(entries, i);

        if (end_ns != INT64_MIN && end_ns <= cut_ns)
            dropped_until_ns = MAX(dropped_until_ns, end_ns);
        else if (entries.of_heap)
            timeline->heap_levels.items[kept++] = timeline->heap_levels.items[i];
        else
            timeline->events.items[kept++] = timeline->events.items[i];
    }
    *count = kept;
    mark_dropped(entries, MIN(dropped_until_ns, LATEST_NS));
}

void drop_old_events(struct profile *profile)
{
    drop_old((struct entries){profile, .of_base = false});
    drop_old((struct entries){profile, .of_base = true});
}

void drop_old_levels(struct profile *profile)
{
    drop_old((struct entries){profile, .of_heap = true, .of_base = false});
    drop_old((struct entries){profile, .of_heap = true, .of_base = true});
}
