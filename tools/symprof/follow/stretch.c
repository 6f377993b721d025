#include "follow/stretch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/facts.h"
#include "profile/heap.h"
#include "profile/timeline.h"
#include "util/numbers.h"
#include "util/text.h"

static bool has_types(const struct profile *file, enum stream stream)
{
    struct profile model = {0};

    if (stream == STREAM_HEAP) {
        profile_add_heap_types(&model, ALLOC_OBJECTS, PEAK_SPACE, 1);
    } else {
        profile_add_type(&model, "samples", "count");
        profile_add_type(&model, stream_name(stream), "nanoseconds");
    }

    bool is_same = file->types.count == model.types.count &&
                   memcmp(file->types.items, model.types.items,
                          model.types.count * sizeof(struct value_type)) == 0;
    profile_release(&model);
    return is_same;
}

bool find_stream(const struct profile *file, enum stream *stream, struct error *error)
{
    const struct process *process = file->processes.items;
    bool is_plain = file->processes.count == 1 && !file->is_merged && *process->run &&
                    process->base != 1 && !file->drop_frames && !file->keep_frames &&
                    !file->doc_url;

    for (size_t i = 0; i < file->samples.count; i++)
        is_plain &= !file->samples.items[i].is_base;
    for (*stream = 0; is_plain && *stream < STREAMS; ++*stream)
        if (has_types(file, *stream) && is_heap_record(process) == (*stream == STREAM_HEAP))
            return true;
    return fail(error, "it is not a profile as libsampler writes it");
}

static int by_end_newest_first(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(event_end(right), event_end(left));
}

/* Of each sample, the newest events that add up to its value. Their times could not tell which are
 * new, since a wait is recorded long after it began. */
static void keep_new_events(struct profile *file)
{
    __auto_type events = &file->timeline.events;
    int64_t *left = xcalloc(file->samples.count, sizeof(*left));
    size_t kept = 0;

    for (size_t i = 0; i < file->samples.count; i++)
        left[i] = sample_values(file, i)[AMOUNT_SUM];
    ARRAY_SORT(*events, by_end_newest_first, NULL);
    for (size_t i = 0; i < events->count; i++) {
        struct event event = events->items[i];
        int64_t excess = MAX(event.weight_ns - left[event.sample], 0);

        if (left[event.sample] <= 0)
            continue;
        event.start_ns += excess;
        event.weight_ns -= excess;
        event.continues |= excess > 0;
        left[event.sample] -= event.weight_ns;
        events->items[kept++] = event;
    }
    events->count = kept;
    free(left);
}

static void cut_timeline(struct profile *file, int64_t start_ns)
{
    struct process *process = file->processes.items;
    __auto_type levels = &file->timeline.heap_levels;
    size_t kept = 0;

    if (!keeps_timeline(process))
        return;
    keep_new_events(file);
    for (size_t i = 0; i < levels->count; i++)
        if (levels->items[i].time_ns >= start_ns)
            levels->items[kept++] = levels->items[i];
    levels->count = kept;
    timeline_begin(process, start_ns);
    if (process->dropped_until_ns <= start_ns)
        process->dropped_until_ns = -1;
}

/* The peak of a whole life says nothing about a stretch of it. */
static void drop_peak(struct profile *file)
{
    value_types types = {0};

    for (enum heap_type type = 0; type < PEAK_SPACE; type++)
        ARRAY_PUSH(types, file->types.items[type]);
    profile_set_types(file, types);
    file->processes.items[0].peak_ns = -1;
}

static void settle_time(struct profile *file, struct account_totals *totals)
{
    struct process *process = file->processes.items;
    int64_t cpu_before = totals->cpu_ns;

    add_up_time(process, file);
    totals->sampled_ns = MIN(saturating_add(totals->sampled_ns, process->sampled_ns), MAX_FACT);
    totals->cpu_ns = MAX(totals->cpu_ns, process->cpu_ns);
    /* A live file's clocks are written now and then, so they trail its samples. */
    if (strcmp(process->clock, "wall") != 0 && strcmp(process->end, END_OPEN) == 0)
        totals->cpu_ns = MAX(totals->cpu_ns, totals->sampled_ns);
    process->cpu_ns = totals->cpu_ns - cpu_before;
}

void make_stretch(struct profile *file, struct account *account, int64_t now_ns)
{
    struct process *process = file->processes.items;
    bool is_running = process->running != WRITER_ENDED;
    int64_t began_ns = MIN(MAX(process->time_ns, 1), now_ns);
    int64_t start_ns = MIN(MAX(began_ns, account->read_ns), now_ns);
    int64_t end_ns = is_running ? now_ns : MIN(began_ns + MAX(process->wall_ns, 0), now_ns);

    if (is_heap_record(process)) {
        drop_peak(file);
        if (!is_running || strcmp(process->end, END_OPEN) != 0)
            forget_blocks_in_use(file);
        process->cpu_ns = -1;
    } else {
        settle_time(file, &account->totals);
    }
    if (process->monotonic_ns >= 0)
        process->monotonic_ns = MIN(process->monotonic_ns + (start_ns - began_ns), MAX_FACT);
    process->time_ns = file->time_ns = start_ns;
    process->wall_ns = MAX(end_ns - start_ns, 0);
    file->duration_ns = now_ns - start_ns;
    cut_timeline(file, start_ns);

    if (is_running || strcmp(process->end, END_MOVED_ON) == 0 ||
        strcmp(process->end, END_FLUSHED) == 0)
        process->end = intern(END_WENT_ON);
    /* A child's time is added when it ends, but its samples were in earlier stretches. */
    process->child_cpu_ns = process->running = -1;
    process->first_part = process->last_part = process->parts_read = -1;
    file->comments.count = 0;
    file->is_merged = true;
    account->read_ns = now_ns;
}
