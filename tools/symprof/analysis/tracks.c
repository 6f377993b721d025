#include "analysis/tracks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/lives.h"
#include "profile/narrowing.h"
#include "profile/runs.h"
#include "profile/timeline.h"
#include "util/text.h"

/* Until they are sorted, processes and threads are numbered as they are met. */
struct track_builder {
    struct tracks *tracks;
    const struct report *report;
    const struct profile *profile;
    struct key_table processes, threads;
    ARRAY(int64_t) origins;     /* by run number; -1 for a run with no timeline */
    uint32_t *track_of_record;  /* for each of the profile's processes; or NO_ID */
    uint32_t *reported;         /* for each of the profile's samples: the report's, or NO_ID */
    uint32_t *thread_of_sample; /* for each of the report's samples; or NO_ID */
    int64_t only_pid;           /* stands in where samples have none */
};

static uint32_t *no_ids(size_t count)
{
    uint32_t *ids = xcalloc(count, sizeof(*ids));

    for (size_t i = 0; i < count; i++)
        ids[i] = NO_ID;
    return ids;
}

static int64_t origin_of_run(const struct track_builder *builder, int64_t run)
{
    return (size_t)run < builder->origins.count && builder->origins.items[run] >= 0
               ? builder->origins.items[run]
               : builder->tracks->origin_ns;
}

static uint32_t find_process(struct track_builder *builder, int64_t run, int64_t pid,
                             const char *pid_namespace)
{
    uint64_t key[] = {(uint64_t)run, (uint64_t)pid, (uintptr_t)intern(pid_namespace)};
    bool added;
    uint32_t id = key_table_add(&builder->processes, key, sizeof(key), &added);

    if (added)
        ARRAY_PUSH(builder->tracks->processes,
                   (struct process_track){pid, run, pid_namespace, "", INT64_MAX, INT64_MIN, NULL,
                                          0, NULL, 0});
    return id;
}

static void cover(struct process_track *process, int64_t start_ns, int64_t end_ns)
{
    process->start_ns = MIN(process->start_ns, start_ns);
    process->end_ns = MAX(process->end_ns, end_ns);
}

static void add_record(struct track_builder *builder, size_t index)
{
    const struct process *record = &builder->profile->processes.items[index];
    struct tracks *tracks = builder->tracks;
    int64_t run = run_number_of(record), origin_ns = MAX(record->origin_ns, 0);
    int64_t start_ns = period_of_record(record).start_ns - origin_ns;
    int64_t end_ns = period_of_record(record).end_ns - origin_ns;
    uint32_t id = find_process(builder, run, record->pid, record->namespace_label);
    struct process_track *process = &tracks->processes.items[id];

    while (builder->origins.count <= (size_t)run)
        ARRAY_PUSH(builder->origins, -1);
    builder->origins.items[run] = origin_ns;
    builder->track_of_record[index] = id;
    builder->only_pid = !tracks->is_kept || builder->only_pid == record->pid ? record->pid : -1;
    tracks->origin_ns = tracks->is_kept ? MIN(tracks->origin_ns, origin_ns) : origin_ns;
    tracks->is_kept = true;
    if (end_ns >= process->end_ns)
        process->name = *record->title ? record->title : record->program;
    cover(process, start_ns, end_ns);
}

static uint32_t find_thread(struct track_builder *builder, uint32_t sample)
{
    const struct profile *profile = builder->profile;
    uint32_t labels = profile->samples.items[sample].labels;
    const struct label *pid = profile_find_label(profile, labels, LABEL_PID);
    const struct label *tid = profile_find_label(profile, labels, LABEL_TID);
    const struct label *pid_namespace = profile_find_label(profile, labels, NAMESPACE_LABEL);
    struct thread_track thread = {
        .process = find_process(builder, run_number(profile, labels),
                                pid ? pid->number : builder->only_pid,
                                pid_namespace ? pid_namespace->text : ""),
        .tid = tid ? tid->number : -1,
    };
    uint64_t key[] = {thread.process, (uint64_t)thread.tid};
    bool added;
    uint32_t id = key_table_add(&builder->threads, key, sizeof(key), &added);

    if (added)
        ARRAY_PUSH(builder->tracks->threads, thread);
    return id;
}

static void count_events(struct track_builder *builder)
{
    const struct timeline *timeline = &builder->profile->timeline;
    struct tracks *tracks = builder->tracks;

    for (size_t i = 0; i < timeline->events.count; i++) {
        const struct event *event = &timeline->events.items[i];
        uint32_t sample = builder->reported[event->sample];

        if (sample == NO_ID)
            continue;
        if (builder->thread_of_sample[sample] == NO_ID)
            builder->thread_of_sample[sample] = find_thread(builder, event->sample);

        struct thread_track *thread = &tracks->threads.items[builder->thread_of_sample[sample]];
        struct process_track *process = &tracks->processes.items[thread->process];
        int64_t origin_ns = origin_of_run(builder, process->run);

        thread->event_count++;
        tracks->events.count++;
        cover(process, event->start_ns - origin_ns, event_end(event) - origin_ns);
    }
}

static void add_levels(struct track_builder *builder)
{
    const struct timeline *timeline = &builder->profile->timeline;
    struct tracks *tracks = builder->tracks;

    for (size_t i = 0; i < timeline->heap_levels.count; i++) {
        struct heap_level level = timeline->heap_levels.items[i];

        level.process = builder->track_of_record[level.process];
        if (level.process == NO_ID)
            continue;

        struct process_track *process = &tracks->processes.items[level.process];
        level.time_ns -= origin_of_run(builder, process->run);
        cover(process, level.time_ns, level.time_ns);
        ARRAY_PUSH(tracks->levels, level);
    }
}

static int by_run_and_start(const void *left, const void *right, void *processes)
{
    const struct process_track *all = processes;
    const struct process_track *a = &all[*(const uint32_t *)left];
    const struct process_track *b = &all[*(const uint32_t *)right];

    if (a->run != b->run)
        return COMPARE(a->run, b->run);
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns) : COMPARE(a, b);
}

static int by_process_and_tid(const void *left, const void *right, void *threads)
{
    const struct thread_track *all = threads;
    const struct thread_track *a = &all[*(const uint32_t *)left];
    const struct thread_track *b = &all[*(const uint32_t *)right];

    return a->process != b->process ? COMPARE(a->process, b->process) : COMPARE(a->tid, b->tid);
}

static int by_process_and_time(const void *left, const void *right, void *unused)
{
    const struct heap_level *a = left, *b = right;

    (void)unused;
    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->time_ns, b->time_ns);
}

static int by_start(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(((const struct event *)left)->start_ns, ((const struct event *)right)->start_ns);
}

/* Sorts the items by comparing their indices. Returns each one's new index; the caller frees it. */
static uint32_t *rearrange(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *, void *))
{
    uint32_t *order = xcalloc(count, sizeof(*order)), *places = xcalloc(count, sizeof(*places));
    char *sorted = xcalloc(count, size);

    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_items(order, count, sizeof(*order), compare, items);
    for (uint32_t i = 0; i < count; i++) {
        places[order[i]] = i;
        memcpy(sorted + i * size, (char *)items + order[i] * size, size);
    }
    if (count)
        memcpy(items, sorted, count * size);
    free(sorted);
    free(order);
    return places;
}

static void sort_tracks(struct track_builder *builder)
{
    struct tracks *tracks = builder->tracks;
    uint32_t *places = rearrange(tracks->processes.items, tracks->processes.count,
                                 sizeof(struct process_track), by_run_and_start);

    for (size_t i = 0; i < tracks->threads.count; i++)
        tracks->threads.items[i].process = places[tracks->threads.items[i].process];
    for (size_t i = 0; i < tracks->levels.count; i++)
        tracks->levels.items[i].process = places[tracks->levels.items[i].process];
    free(places);
    ARRAY_SORT(tracks->levels, by_process_and_time, NULL);

    places = rearrange(tracks->threads.items, tracks->threads.count, sizeof(struct thread_track),
                       by_process_and_tid);
    for (size_t i = 0; i < builder->report->samples.count; i++)
        if (builder->thread_of_sample[i] != NO_ID)
            builder->thread_of_sample[i] = places[builder->thread_of_sample[i]];
    free(places);
}

static void place_events(struct track_builder *builder)
{
    const struct timeline *timeline = &builder->profile->timeline;
    struct tracks *tracks = builder->tracks;
    size_t *next = xcalloc(tracks->threads.count + 1, sizeof(*next));

    tracks->events.capacity = tracks->events.count;
    tracks->events.items = xcalloc(tracks->events.count, sizeof(struct event));
    for (size_t i = 0; i < tracks->threads.count; i++) {
        tracks->threads.items[i].events = &tracks->events.items[next[i]];
        next[i + 1] = next[i] + tracks->threads.items[i].event_count;
    }
    for (size_t i = 0; i < timeline->events.count; i++) {
        struct event event = timeline->events.items[i];

        event.sample = builder->reported[event.sample];
        if (event.sample == NO_ID)
            continue;

        uint32_t thread = builder->thread_of_sample[event.sample];
        event.start_ns -= origin_of_run(
            builder, tracks->processes.items[tracks->threads.items[thread].process].run);
        tracks->events.items[next[thread]++] = event;
    }
    free(next);
}

static void finish_thread(const struct track_builder *builder, struct thread_track *thread)
{
    struct tracks *tracks = builder->tracks;
    struct process_track *process = &tracks->processes.items[thread->process];
    struct event *events = &tracks->events.items[thread->events - tracks->events.items];
    size_t in_order = 1;

    while (in_order < thread->event_count &&
           events[in_order - 1].start_ns <= events[in_order].start_ns)
        in_order++;
    if (in_order < thread->event_count)
        sort_items(events, thread->event_count, sizeof(*events), by_start, NULL);

    uint32_t last = builder->report->samples.items[events[thread->event_count - 1].sample].source;
    uint32_t labels = builder->profile->samples.items[last].labels;

    thread->name = profile_owner_of(builder->profile, labels, LABEL_TID);
    if (!*process->name)
        process->name = profile_owner_of(builder->profile, labels, LABEL_PID);
    if (!process->thread_count++)
        process->threads = thread;
}

static void finish_tracks(const struct track_builder *builder)
{
    struct tracks *tracks = builder->tracks;

    for (size_t i = 0; i < tracks->threads.count; i++)
        finish_thread(builder, &tracks->threads.items[i]);
    for (size_t i = 0; i < tracks->levels.count; i++) {
        struct process_track *process = &tracks->processes.items[tracks->levels.items[i].process];

        if (!process->level_count++)
            process->levels = &tracks->levels.items[i];
    }
    for (size_t i = 0; i < tracks->processes.count; i++)
        tracks->end_ns = MAX(tracks->end_ns, tracks->processes.items[i].end_ns);
}

void tracks_build(struct tracks *tracks, const struct report *report, bool of_base)
{
    const struct profile *profile = report->profile;
    struct stretch stretch = stretch_of(profile, of_base);
    struct track_builder builder = {
        .tracks = tracks,
        .report = report,
        .profile = profile,
        .track_of_record = no_ids(profile->processes.count),
        .reported = no_ids(profile->samples.count),
        .thread_of_sample = no_ids(report->samples.count),
    };

    *tracks = (struct tracks){0};
    for (size_t i = 0; i < profile->processes.count; i++)
        if (keeps_timeline(&profile->processes.items[i]) &&
            (profile->processes.items[i].base == 1) == of_base)
            add_record(&builder, i);
    for (uint32_t i = 0; i < report->samples.count; i++)
        if (tracks->is_kept && report->samples.items[i].is_base == of_base && !report->measure.heap)
            builder.reported[report->samples.items[i].source] = i;
    count_events(&builder);
    add_levels(&builder);
    sort_tracks(&builder);
    place_events(&builder);
    finish_tracks(&builder);
    if (stretch.is_cut) {
        tracks->start_ns = stretch.from_ns;
        tracks->end_ns = stretch.to_ns;
    }
    tracks->whole_from_ns =
        MAX(tracks->start_ns, timeline_whole_from(profile, of_base, report->measure.heap));

    key_table_release(&builder.processes);
    key_table_release(&builder.threads);
    free(builder.origins.items);
    free(builder.track_of_record);
    free(builder.reported);
    free(builder.thread_of_sample);
}

void tracks_release(struct tracks *tracks)
{
    free(tracks->processes.items);
    free(tracks->threads.items);
    free(tracks->events.items);
    free(tracks->levels.items);
    *tracks = (struct tracks){0};
}
