#include "profile/timeline.h"

#include <stdlib.h>
#include <sys/param.h>

#include "profile/runs.h"
#include "profile/timeline_limit.h"

/* The oldest are dropped after so many more have come. */
enum { BATCH = MAX_EVENTS / 4 };

/* No change of date explains more than this, which is about a year. */
#define LARGEST_STEP_NS (INT64_C(1) << 55)

void timeline_begin(struct process *process, int64_t time_ns)
{
    process->time_ns = process->timeline_ns = process->origin_ns = time_ns;
}

void timeline_forget(struct process *process)
{
    process->timeline_ns = process->origin_ns = -1;
    process->dropped_until_ns = process->event_capacity = -1;
}

bool has_timeline(const struct profile *profile, bool of_base)
{
    for (size_t i = 0; i < profile->processes.count; i++)
        if (keeps_timeline(&profile->processes.items[i]) &&
            (profile->processes.items[i].base == 1) == of_base)
            return true;
    return false;
}

int64_t timeline_whole_from(const struct profile *profile, bool of_base, bool of_heap)
{
    int64_t whole_ns = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (keeps_timeline(process) && (process->base == 1) == of_base &&
            is_heap_record(process) == of_heap)
            whole_ns = MAX(whole_ns, process->dropped_until_ns - MAX(process->origin_ns, 0));
    }
    return whole_ns;
}

bool timeline_add_event(struct profile *profile, struct event event, struct error *error)
{
    struct timeline *timeline = &profile->timeline;

    if (timeline->is_skipped)
        return true;
    if ((uint64_t)event.weight_ns > MAX_MAGNITUDE - timeline->magnitude)
        return fail(error, "its events add up to more than the limit of 2^61");
    timeline->magnitude += (uint64_t)event.weight_ns;
    ARRAY_PUSH(timeline->events, event);
    if (++timeline->events_added % BATCH == 0)
        drop_old_events(profile);
    return true;
}

void timeline_add_heap_level(struct profile *profile, struct heap_level level)
{
    if (profile->timeline.is_skipped)
        return;
    ARRAY_PUSH(profile->timeline.heap_levels, level);
    if (++profile->timeline.levels_added % BATCH == 0)
        drop_old_levels(profile);
}

/* Between unrelated runs the machine may have slept, which that clock does not count. */
static bool shares_monotonic_clock(const struct process *a, const struct process *b)
{
    return keeps_timeline(a) && a->monotonic_ns >= 0 && *a->boot && a->boot == b->boot &&
           ((*a->run && a->run == b->run) || (a->pid == b->pid && a->birth == b->birth));
}

static int64_t find_step(const struct profile *sum, const struct process *own)
{
    for (size_t i = 0; own->monotonic_ns >= 0 && i < sum->processes.count; i++) {
        const struct process *other = &sum->processes.items[i];

        if (shares_monotonic_clock(other, own)) {
            int64_t step =
                (other->timeline_ns - other->monotonic_ns) - (own->timeline_ns - own->monotonic_ns);

            return llabs(step) < LARGEST_STEP_NS ? step : 0;
        }
    }
    return 0;
}

static int64_t shifted(int64_t time_ns, int64_t step_ns, int64_t earliest_ns)
{
    return MIN(MAX(time_ns + step_ns, earliest_ns), LATEST_NS);
}

static void shift_file(struct profile *file, int64_t step_ns)
{
    struct process *own = file->processes.items;
    struct event *events = file->timeline.events.items;
    struct heap_level *levels = file->timeline.heap_levels.items;

    own->timeline_ns = own->origin_ns = shifted(own->timeline_ns, step_ns, 0);
    if (own->dropped_until_ns >= 0)
        own->dropped_until_ns = shifted(own->dropped_until_ns, step_ns, 0);
    for (size_t i = 0; i < file->timeline.events.count; i++)
        events[i].start_ns = shifted(events[i].start_ns, step_ns, EARLIEST_NS);
    for (size_t i = 0; i < file->timeline.heap_levels.count; i++)
        levels[i].time_ns = shifted(levels[i].time_ns, step_ns, EARLIEST_NS);
}

/* Of the process's run, as far as that has been seen. */
static int64_t *origin_of(struct timeline *timeline, const struct process *process, bool as_base)
{
    __auto_type origins = &timeline->origins[as_base || process->base == 1];
    size_t number = (size_t)run_number_of(process);

    while (origins->count <= number)
        ARRAY_PUSH(*origins, LATEST_NS);
    return &origins->items[number];
}

static void remember_origins(struct timeline *timeline, const struct profile *profile, bool as_base)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (keeps_timeline(process)) {
            int64_t *origin = origin_of(timeline, process, as_base);

            *origin = MIN(*origin, process->timeline_ns);
            if (process->origin_ns >= 0)
                *origin = MIN(*origin, process->origin_ns);
        }
    }
}

void timeline_align(struct profile *sum, struct profile *part, bool as_base)
{
    if (!part->is_merged && part->processes.count == 1 && keeps_timeline(part->processes.items))
        shift_file(part, find_step(sum, part->processes.items));
    /* The first process of a run may be one that is not wanted. */
    remember_origins(&sum->timeline, part, as_base);
}

bool timeline_merge(struct profile *sum, const struct timeline *part, const uint32_t *samples,
                    const uint32_t *processes, struct error *error)
{
    for (size_t i = 0; i < part->events.count; i++) {
        struct event event = part->events.items[i];

        event.sample = samples[event.sample];
        if (event.sample != NO_ID && !timeline_add_event(sum, event, error))
            return false;
    }
    for (size_t i = 0; i < part->heap_levels.count; i++) {
        struct heap_level level = part->heap_levels.items[i];

        level.process = processes[level.process];
        if (level.process != NO_ID)
            timeline_add_heap_level(sum, level);
    }
    return true;
}

void timeline_settle(struct profile *profile)
{
    struct timeline *timeline = &profile->timeline;

    remember_origins(timeline, profile, false);
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];

        if (keeps_timeline(process))
            process->origin_ns = *origin_of(timeline, process, false);
    }
    timeline->origins[0].count = timeline->origins[1].count = 0;
    drop_old_events(profile);
    drop_old_levels(profile);
}
