/* --trace-events: Trace Event JSON, for Perfetto and speedscope. A slice is one frame, for as long
 * as it stays on the stack. */
#include <inttypes.h>
#include <stdlib.h>

#include "util/printable.h"
#include "views/export/lanes.h"
#include "views/views.h"

enum { MIXED = UINT8_MAX }; /* the category of a slice that spans several */

struct slice {
    int64_t start_ns, end_ns;
    uint32_t node; /* NO_ID for a stack without frames */
    uint8_t category;
};

struct trace_writer {
    const struct report *report;
    struct lanes lanes;
    FILE *out;
    const char *separator;
    ARRAY(struct slice) slices; /* of one thread, callers first, as readers need them */
    ARRAY(size_t) open;         /* the slices of the latest stack, from its root */
};

/* Whole numbers nest exactly, where a reader's sums of fractions may not. */
static int64_t microseconds(int64_t ns)
{
    return (ns + 500) / 1000;
}

static void begin_event(struct trace_writer *writer, char phase, const char *name, int64_t pid)
{
    fprintf(writer->out, "%s{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"name\":", writer->separator, phase,
            pid);
    put_json_string(writer->out, name);
    writer->separator = ",\n";
}

static void put_name(struct trace_writer *writer, const char *kind, int64_t pid,
                     struct lane_name name)
{
    begin_event(writer, 'M', kind, pid);
    fprintf(writer->out, ",\"tid\":%" PRId64 ",\"args\":{\"name\":", name.id);
    put_json_string(writer->out, name.text);
    fputs("}}", writer->out);
}

static uint32_t node_from_root(const struct report *report, const struct report_sample *sample,
                               size_t level)
{
    return sample->depth ? sample_node(report, sample, sample->depth - 1 - level) : NO_ID;
}

/* How many of the open slices go on through this event. The leaf's ends when the state changes, so
 * that each wait has a slice of its own. */
static size_t count_continued(const struct trace_writer *writer, const struct event *event,
                              size_t depth)
{
    const struct report_sample *sample = &writer->report->samples.items[event->sample];
    size_t level = 0;

    for (; level < writer->open.count && level < depth; level++) {
        const struct slice *slice = &writer->slices.items[writer->open.items[level]];
        bool is_leaf = level + 1 == depth || level + 1 == writer->open.count;

        if (slice->end_ns != event->start_ns ||
            slice->node != node_from_root(writer->report, sample, level) ||
            (is_leaf && depth == writer->open.count &&
             slice->category != writer->lanes.categories[event->sample]))
            break;
    }
    return level;
}

static void add_event(struct trace_writer *writer, const struct event *event)
{
    const struct report_sample *sample = &writer->report->samples.items[event->sample];
    uint8_t category = writer->lanes.categories[event->sample];
    size_t depth = sample->depth ? sample->depth : 1;

    writer->open.count = count_continued(writer, event, depth);
    for (size_t level = 0; level < writer->open.count; level++) {
        struct slice *slice = &writer->slices.items[writer->open.items[level]];

        slice->end_ns = event_end(event);
        slice->category = slice->category == category ? category : MIXED;
    }
    for (size_t level = writer->open.count; level < depth; level++) {
        ARRAY_PUSH(writer->open, writer->slices.count);
        ARRAY_PUSH(writer->slices,
                   (struct slice){event->start_ns, event_end(event),
                                  node_from_root(writer->report, sample, level), category});
    }
}

static void put_slices(struct trace_writer *writer, int64_t pid, int64_t tid)
{
    for (size_t i = 0; i < writer->slices.count; i++) {
        const struct slice *slice = &writer->slices.items[i];
        int64_t start = microseconds(slice->start_ns), end = microseconds(slice->end_ns);

        if (start == end)
            continue;
        begin_event(
            writer, 'X',
            slice->node == NO_ID ? NO_FRAMES : writer->report->nodes.items[slice->node].name, pid);
        fprintf(writer->out,
                ",\"tid\":%" PRId64 ",\"cat\":\"%s\",\"ts\":%" PRId64 ",\"dur\":%" PRId64 "}", tid,
                slice->category == MIXED ? "mixed" : categories[slice->category].name, start,
                end - start);
    }
    writer->slices.count = writer->open.count = 0;
}

static void put_thread(struct trace_writer *writer, size_t index)
{
    const struct thread_track *thread = &writer->lanes.tracks.threads.items[index];
    int64_t pid = writer->lanes.processes[thread->process].id;
    struct lane_name name = writer->lanes.threads[index];

    put_name(writer, "thread_name", pid, name);
    for (size_t i = 0; i < thread->event_count; i++) {
        if (i && thread->events[i].start_ns != event_end(&thread->events[i - 1]))
            put_slices(writer, pid, name.id);
        add_event(writer, &thread->events[i]);
    }
    put_slices(writer, pid, name.id);
}

static void put_process(struct trace_writer *writer, size_t index)
{
    const struct process_track *process = &writer->lanes.tracks.processes.items[index];
    struct lane_name name = writer->lanes.processes[index];

    if (process->thread_count || process->level_count)
        put_name(writer, "process_name", name.id, name);
    for (size_t i = 0; i < process->level_count; i++) {
        begin_event(writer, 'C', "heap", name.id);
        fprintf(writer->out, ",\"ts\":%" PRId64 ",\"args\":{\"bytes in use\":%" PRId64 "}}",
                microseconds(process->levels[i].time_ns), process->levels[i].bytes);
    }
}

int view_trace_events(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct trace_writer writer = {.report = report, .out = out, .separator = "\n"};

    lanes_build(&writer.lanes, report);
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    for (size_t i = 0; i < writer.lanes.tracks.processes.count; i++)
        put_process(&writer, i);
    for (size_t i = 0; i < writer.lanes.tracks.threads.count; i++)
        put_thread(&writer, i);
    fputs("]}\n", out);
    lanes_release(&writer.lanes);
    free(writer.slices.items);
    free(writer.open.items);
    return STATUS_OK;
}
