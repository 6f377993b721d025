/* --firefox: the Firefox Profiler's processed format, in a version that it upgrades on loading. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "util/printable.h"
#include "views/export/firefox_tables.h"
#include "views/views.h"

enum {
    GECKO_VERSION = 24,
    PROCESSED_VERSION = 55,
    USUAL_PERIOD_NS = 1000000,
    MAX_PIECES = 250000, /* that the dividing of long events may add */
};

struct firefox_writer {
    const struct report *report;
    struct lanes lanes;
    FILE *out;
    int64_t period_ns, piece_ns;
    size_t thread_count;
    size_t *main_threads; /* for each process */
};

static void put_time(const char *key, int64_t ns, FILE *out)
{
    fprintf(out, ",\"%s\":", key);
    put_milliseconds(ns, out);
}

static void put_text_field(const char *key, const char *text, FILE *out)
{
    fprintf(out, ",\"%s\":", key);
    put_json_string(out, text);
}

static void put_category(const char *separator, struct category category, FILE *out)
{
    fprintf(out, "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}", separator,
            category.name, category.colour);
}

static void put_meta(const struct firefox_writer *writer, const char *title)
{
    const struct tracks *tracks = &writer->lanes.tracks;
    FILE *out = writer->out;

    fprintf(out,
            "{\"meta\":{\"version\":%d,\"preprocessedProfileVersion\":%d,\"processType\":0,"
            "\"stackwalk\":1,\"symbolicated\":true,\"usesOnlyOneStackType\":true,"
            "\"sourceCodeIsNotOnSearchfox\":true,\"markerSchema\":[]",
            GECKO_VERSION, PROCESSED_VERSION);
    put_text_field("product", title, out);
    put_time("interval", writer->period_ns, out);
    put_time("startTime", tracks->origin_ns, out);
    fputs(",\n\"categories\":[", out);
    for (const struct category *category = categories; category->name; category++)
        put_category(category == categories ? "" : ",", *category, out);
    put_category(",", (struct category){"Idle", "transparent"}, out);
    fputs("]},\n\"libs\":[]", out);
}

static void put_thread(struct firefox_writer *writer, const struct thread_track *thread,
                       struct lane_name name, bool is_main)
{
    const struct process_track *process = &writer->lanes.tracks.processes.items[thread->process];
    struct lane_name owner = writer->lanes.processes[thread->process];
    int64_t start_ns = MAX(process->start_ns, writer->lanes.tracks.start_ns);
    FILE *out = writer->out;

    fprintf(out,
            "%s\n{\"pid\":\"%" PRId64 "\",\"tid\":%" PRId64 ",\"isMainThread\":%s,"
            "\"processType\":\"default\",\"pausedRanges\":[],\"unregisterTime\":null,"
            "\"processShutdownTime\":null",
            writer->thread_count++ ? "," : "", owner.id, name.id, is_main ? "true" : "false");
    put_text_field("name", name.text, out);
    put_text_field("processName", owner.text, out);
    put_time("processStartupTime", start_ns, out);
    put_time("registerTime", start_ns, out);
    put_firefox_tables(writer->report, &writer->lanes, thread, writer->piece_ns, out);
    fputc('}', out);
}

/* The viewer hangs a process's tracks on its main thread, so one is made up if none has samples. */
static void put_process(struct firefox_writer *writer, uint32_t index)
{
    const struct lanes *lanes = &writer->lanes;
    const struct process_track *process = &lanes->tracks.processes.items[index];
    bool has_main = false;

    for (size_t i = 0; i < process->thread_count; i++) {
        const struct thread_track *thread = &process->threads[i];
        struct lane_name name = lanes->threads[thread - lanes->tracks.threads.items];
        bool is_main = name.id == lanes->processes[index].id;

        if (is_main)
            writer->main_threads[index] = writer->thread_count;
        has_main |= is_main;
        put_thread(writer, thread, name, is_main);
    }
    if (!has_main && (process->thread_count || process->level_count || !writer->thread_count)) {
        writer->main_threads[index] = writer->thread_count;
        put_thread(writer, &(struct thread_track){.process = index}, lanes->processes[index], true);
    }
}

/* A counter holds changes, which the viewer adds up. */
static void put_counter(const struct firefox_writer *writer, size_t index, const char *separator)
{
    const struct process_track *process = &writer->lanes.tracks.processes.items[index];
    const struct heap_level *levels = process->levels;
    FILE *out = writer->out;

    fprintf(out,
            "%s\n{\"name\":\"malloc\",\"category\":\"Memory\",\"description\":\"Heap in use\","
            "\"pid\":\"%" PRId64 "\",\"mainThreadIndex\":%zu,\"samples\":{\"length\":%zu,"
            "\"time\":[",
            separator, writer->lanes.processes[index].id, writer->main_threads[index],
            process->level_count + 1);
    /* The viewer takes the first change for 0. */
    put_milliseconds(levels[0].time_ns, out);
    for (size_t i = 0; i < process->level_count; i++) {
        fputc(',', out);
        put_milliseconds(levels[i].time_ns, out);
    }
    fputs("],\"count\":[0", out);
    for (size_t i = 0; i < process->level_count; i++)
        fprintf(out, ",%" PRId64, levels[i].bytes - (i ? levels[i - 1].bytes : 0));
    fputs("]}}", out);
}

static void choose_pieces(struct firefox_writer *writer)
{
    const struct tracks *tracks = &writer->lanes.tracks;
    int64_t period_ns = writer->report->profile->period, all_ns = 0;

    for (size_t i = 0; i < tracks->events.count; i++)
        all_ns += tracks->events.items[i].weight_ns;
    writer->period_ns =
        period_ns > 0 && !writer->report->measure.heap ? period_ns : USUAL_PERIOD_NS;
    writer->piece_ns = MAX(writer->period_ns, all_ns / MAX_PIECES);
}

int view_firefox(const struct report *report, const struct view_options *options, FILE *out)
{
    struct firefox_writer writer = {.report = report, .out = out};
    const struct tracks *tracks = &writer.lanes.tracks;

    lanes_build(&writer.lanes, report);
    writer.main_threads = xcalloc(tracks->processes.count, sizeof(*writer.main_threads));
    choose_pieces(&writer);
    put_meta(&writer, options->fallback_title);
    fputs(",\n\"threads\":[", out);
    for (uint32_t i = 0; i < tracks->processes.count; i++)
        put_process(&writer, i);
    fputs("],\n\"counters\":[", out);
    for (size_t i = 0, count = 0; i < tracks->processes.count; i++)
        if (tracks->processes.items[i].level_count)
            put_counter(&writer, i, count++ ? "," : "");
    fputs("]}\n", out);
    free(writer.main_threads);
    lanes_release(&writer.lanes);
    return STATUS_OK;
}
