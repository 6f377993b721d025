#include "views/html/page_timeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/build.h"
#include "analysis/tracks.h"
#include "profile/identity.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/html/packed_numbers.h"

struct event_packer {
    FILE *out;
    size_t count;
    int64_t code, end, length; /* of the previous event */
};

static int64_t microseconds(int64_t ns)
{
    return (ns + (ns < 0 ? -500 : 500)) / 1000;
}

static void pack_event(struct event_packer *packer, const struct event *event, uint32_t sample)
{
    int64_t start = microseconds(event->start_ns), end = microseconds(event_end(event));

    put_packed_change(packer->out, 2 * (int64_t)sample + event->continues, &packer->code);
    put_packed(packer->out, start - packer->end);
    put_packed_change(packer->out, end - start, &packer->length);
    packer->end = end;
    packer->count++;
}

/* Percentages refer to all of a stretch, whatever the filters keep of it. */
static void pack_left_out(struct event_packer *packer, const struct report *report,
                          const uint32_t *places)
{
    struct analysis_options options = ANALYSIS_OPTIONS_DEFAULT;
    bool *is_kept = xcalloc(report->profile->samples.count, sizeof(*is_kept));
    struct report whole = {0};
    struct tracks tracks = {0};
    struct error error;

    for (size_t i = 0; i < report->samples.count; i++)
        is_kept[report->samples.items[i].source] = true;
    options.sample_index = intern_format("%zu", report->type_index);
    if (report_build(&whole, report->profile, &options, &error))
        tracks_build(&tracks, &whole, false);
    else
        complain("the page's percentages of a stretch refer to what the filters keep: %s",
                 error.text);
    for (size_t i = 0; i < tracks.events.count; i++) {
        uint32_t source = whole.samples.items[tracks.events.items[i].sample].source;

        if (!is_kept[source])
            pack_event(packer, &tracks.events.items[i], places[source]);
    }
    tracks_release(&tracks);
    report_release(&whole);
    free(is_kept);
}

static void write_events(const struct report *report, const struct tracks *tracks,
                         const uint32_t *places, FILE *out)
{
    struct event_packer packer = {.out = out};

    fputs(",\n\"events\":\"", out);
    for (size_t i = 0; i < tracks->events.count; i++) {
        const struct event *event = &tracks->events.items[i];

        pack_event(&packer, event, places[report->samples.items[event->sample].source]);
    }
    if (report->total != report->selected.value && !report->measure.heap)
        pack_left_out(&packer, report, places);
    fprintf(out, "\",\"eventCount\":%zu", packer.count);
}

static void write_process(const struct process_track *process, FILE *out)
{
    const char *run = process->run ? intern_format(" of run %" PRId64, process->run) : "";
    int64_t time = 0, bytes = 0;

    fputs("{\"name\":", out);
    put_json_string(out, process->name);
    fputs(",\"place\":", out);
    put_json_string(out, intern_format("%s%s", namespace_phrase(process->pid_namespace), run));
    fprintf(out, ",\"pid\":%" PRId64 ",\"end\":%" PRId64 ",\"threads\":[", process->pid,
            microseconds(process->end_ns));
    for (size_t i = 0; i < process->thread_count; i++) {
        fprintf(out, "%s[%" PRId64 ",", i ? "," : "", process->threads[i].tid);
        put_json_string(out, process->threads[i].name);
        fprintf(out, ",%zu]", process->threads[i].event_count);
    }
    fprintf(out, "],\"levelCount\":%zu,\"levels\":\"", process->level_count);
    for (size_t i = 0; i < process->level_count; i++) {
        put_packed_change(out, microseconds(process->levels[i].time_ns), &time);
        put_packed_change(out, process->levels[i].bytes, &bytes);
    }
    fputs("\"}", out);
}

static void write_tracks(const struct report *report, const struct tracks *tracks,
                         const uint32_t *places, FILE *out)
{
    fputs("{\"type\":", out);
    put_json_string(out, report->measure.heap ? "" : report->type.type);
    fprintf(out, ",\"start\":%" PRId64 ",\"end\":%" PRId64 ",\"wholeFrom\":%" PRId64,
            microseconds(tracks->start_ns), microseconds(tracks->end_ns),
            microseconds(tracks->whole_from_ns));
    fputs(",\"processes\":[", out);
    for (size_t i = 0; i < tracks->processes.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_process(&tracks->processes.items[i], out);
    }
    fputc(']', out);
    write_events(report, tracks, places, out);
    fputc('}', out);
}

void write_page_timeline(const struct report *report, const uint32_t *places, FILE *out)
{
    struct tracks tracks = {0};

    if (!report->is_comparison)
        tracks_build(&tracks, report, false);
    if (tracks.events.count || tracks.levels.count)
        write_tracks(report, &tracks, places, out);
    else
        fputs("null", out);
    tracks_release(&tracks);
}
