#include "views/html/page_timeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/tracks.h"
#include "profile/identity.h"
#include "profile/lives.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/html/packed_numbers.h"

struct timeline_writer {
    const struct report *report;
    const uint32_t *places;
    FILE *out;
    bool *is_kept; /* for each of the profile's samples: whether the report has it */
    struct lives lives;
    size_t event_count;
    struct {
        int64_t code, end, length;
    } previous;
};

static int64_t microseconds(int64_t ns)
{
    return (ns + (ns < 0 ? -500 : 500)) / 1000;
}

static void pack_event(struct timeline_writer *writer, struct event event, uint32_t source)
{
    int64_t start = microseconds(event.start_ns), end = microseconds(event_end(&event));
    int64_t code = 2 * (int64_t)writer->places[source] + event.continues;

    put_packed_change(writer->out, code, &writer->previous.code);
    put_packed(writer->out, start - writer->previous.end);
    put_packed_change(writer->out, end - start, &writer->previous.length);
    writer->previous.end = end;
    writer->event_count++;
}

/* Percentages refer to all of a stretch, so even what the filters left out usually counts. */
static const struct life *counted_life(const struct timeline_writer *writer, size_t sample)
{
    uint32_t life = writer->lives.of_sample[sample];
    bool counts = writer->is_kept[sample] || !writer->report->options->relative_percentages;

    return life != NO_ID && counts ? &writer->lives.processes.items[life] : NULL;
}

static int64_t origin_of(const struct timeline_writer *writer, const struct life *life)
{
    return writer->lives.runs.items[life->run].origin_ns;
}

static void write_events(struct timeline_writer *writer, const struct tracks *tracks)
{
    const struct timeline *timeline = &writer->report->profile->timeline;

    fputs(",\n\"events\":\"", writer->out);
    for (size_t i = 0; i < tracks->events.count; i++)
        pack_event(writer, tracks->events.items[i],
                   writer->report->samples.items[tracks->events.items[i].sample].source);
    for (size_t i = 0; i < timeline->events.count; i++) {
        struct event event = timeline->events.items[i];
        const struct life *life = counted_life(writer, event.sample);

        if (life && !writer->is_kept[event.sample]) {
            event.start_ns -= origin_of(writer, life);
            pack_event(writer, event, event.sample);
        }
    }
    fprintf(writer->out, "\",\"eventCount\":%zu", writer->event_count);
}

static void write_untimed(const struct timeline_writer *writer)
{
    const struct profile *profile = writer->report->profile;
    int64_t *timed = xcalloc(profile->samples.count, sizeof(*timed));
    size_t count = 0;

    for (size_t i = 0; i < profile->timeline.events.count; i++)
        timed[profile->timeline.events.items[i].sample] +=
            profile->timeline.events.items[i].weight_ns;
    fputs(",\n\"untimed\":[", writer->out);
    for (size_t i = 0; !writer->report->measure.heap && i < profile->samples.count; i++) {
        const struct life *life = counted_life(writer, i);
        int64_t rest = sample_values(profile, i)[writer->report->type_index] - timed[i];

        if (life && rest > 0 && origin_of(writer, life) >= 0)
            fprintf(writer->out, "%s[%" PRIu32 ",%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                    count++ ? "," : "", writer->places[i], rest,
                    microseconds(life->period.start_ns - origin_of(writer, life)),
                    microseconds(life->period.end_ns - origin_of(writer, life)));
    }
    fputc(']', writer->out);
    free(timed);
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
    struct timeline_writer writer = {.report = report, .places = places, .out = out};

    writer.is_kept = xcalloc(report->profile->samples.count, sizeof(*writer.is_kept));
    for (size_t i = 0; i < report->samples.count; i++)
        writer.is_kept[report->samples.items[i].source] = true;
    lives_find(&writer.lives, report->profile, false);

    fprintf(out, "{\"start\":%" PRId64 ",\"end\":%" PRId64 ",\"wholeFrom\":%" PRId64,
            microseconds(tracks->start_ns), microseconds(tracks->end_ns),
            microseconds(tracks->whole_from_ns));
    fputs(",\"processes\":[", out);
    for (size_t i = 0; i < tracks->processes.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_process(&tracks->processes.items[i], out);
    }
    fputc(']', out);
    write_events(&writer, tracks);
    write_untimed(&writer);
    fputc('}', out);
    lives_release(&writer.lives);
    free(writer.is_kept);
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
