#include "views/html/page_data.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/build.h"
#include "analysis/idle_threads.h"
#include "analysis/own_code.h"
#include "analysis/verdict.h"
#include "util/printable.h"
#include "util/text.h"
#include "util/units.h"
#include "views/frame_style.h"
#include "views/html/excerpts.h"
#include "views/html/page_labels.h"
#include "views/html/page_timeline.h"
#include "views/palette.h"
#include "views/waits_json.h"

struct page_writer {
    const struct report *report; /* has the stacks of every type */
    const struct view_options *options;
    FILE *out;
    uint32_t *frame_sites; /* many frames differ only in their address */
    ARRAY(const struct report_sample *) samples;
};

static const char *comma(size_t index)
{
    return index ? "," : "";
}

static void write_strings(FILE *out, const char *key, const string_list *strings)
{
    fprintf(out, ",\n\"%s\":[", key);
    for (size_t i = 0; i < strings->count; i++) {
        fputs(comma(i), out);
        put_json_string(out, strings->items[i]);
    }
    fputc(']', out);
}

static void write_unit_list(FILE *out, const char *key, bool of_time)
{
    size_t count = 0;

    fprintf(out, ",\n\"%s\":[", key);
    for (const struct unit *unit = units; unit->symbol; unit++)
        if (unit->is_time == of_time)
            fprintf(out, "%s[\"%s\",%.17g]", comma(count++), unit->symbol, unit->scale);
    fputc(']', out);
}

/* What the values can be shown in, if their unit is known. */
static void write_units(const struct report *report, FILE *out)
{
    const struct unit *own = find_unit(report->type.unit);
    int64_t parts = parts_in_count(report->type.unit);

    fprintf(out, ",\n\"unitList\":\"%s\"", !own ? "" : own->is_time ? "timeUnits" : "sizeUnits");
    fprintf(out, ",\"unitScale\":%.17g", own ? own->scale : parts ? 1 / (double)parts : 1);
}

static void write_functions(const struct report *report, FILE *out)
{
    static const char *const kinds[] = {[KIND_NATIVE] = "native",
                                        [KIND_JIT] = "jit",
                                        [KIND_KERNEL] = "kernel",
                                        [KIND_PSEUDO] = "pseudo"};
    struct module_ranking modules;

    rank_modules(&modules, report);
    write_strings(out, "modules", &modules.names);
    fputs(",\n\"functions\":[", out);
    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];

        fprintf(out, "%s[", comma(i));
        put_json_string(out, node->name);
        fprintf(out, ",%d,\"%s\"]", (int)modules.node_ranks[i], kinds[node_kind(node)]);
    }
    fputc(']', out);
    module_ranking_release(&modules);
}

static void write_sites_and_files(struct page_writer *writer)
{
    const struct report *report = writer->report;
    struct key_table sites = {0};
    struct source_excerpts excerpts = {0};
    bool *is_own = find_own_frames(report);

    fputs(",\n\"sites\":[", writer->out);
    for (size_t i = 0; i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];
        uint64_t key[] = {frame->node, (uintptr_t)frame->file, (uint64_t)frame->line,
                          frame->is_inlined, frame->match};
        bool added;

        writer->frame_sites[i] = key_table_add(&sites, key, sizeof(key), &added);
        if (added)
            fprintf(writer->out, "%s[%" PRIu32 ",%" PRIu32 ",%" PRId64 ",%d,%d,%d]", comma(i),
                    frame->node, excerpts_add(&excerpts, frame), frame->line, frame->is_inlined,
                    frame->match, is_own[i]);
    }
    fputs("],\n\"files\":", writer->out);
    excerpts_write(&excerpts, report, writer->options, writer->out);
    excerpts_release(&excerpts);
    key_table_release(&sites);
    free(is_own);
}

static uint32_t site_from_root(const struct page_writer *writer, const struct report_sample *sample,
                               uint32_t level)
{
    return writer->frame_sites[sample->frames[sample->depth - 1 - level]];
}

static uint32_t shared_levels(const struct page_writer *writer, const struct report_sample *a,
                              const struct report_sample *b)
{
    uint32_t level = 0;

    while (level < a->depth && level < b->depth &&
           site_from_root(writer, a, level) == site_from_root(writer, b, level))
        level++;
    return level;
}

static int by_stack(const void *a, const void *b, void *writer)
{
    const struct report_sample *first = *(const struct report_sample *const *)a;
    const struct report_sample *second = *(const struct report_sample *const *)b;
    uint32_t level = shared_levels(writer, first, second);

    if (level == first->depth || level == second->depth)
        return COMPARE(first->depth, second->depth);
    return COMPARE(site_from_root(writer, first, level), site_from_root(writer, second, level));
}

static void write_stacks(const struct page_writer *writer)
{
    fputs(",\n\"stacks\":[", writer->out);
    for (size_t i = 0; i < writer->samples.count; i++) {
        const struct report_sample *sample = writer->samples.items[i];
        uint32_t level = i ? shared_levels(writer, writer->samples.items[i - 1], sample) : 0;

        fprintf(writer->out, "%s%" PRIu32 ",%" PRIu32, comma(i), level, sample->depth - level);
        for (; level < sample->depth; level++)
            fprintf(writer->out, ",%" PRIu32, site_from_root(writer, sample, level));
    }
    fputc(']', writer->out);
}

static void write_factors(FILE *out, const char *key, const double *factors)
{
    fprintf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < NOISE_FACTORS; i++)
        fprintf(out, "%s%.9g", comma(i), factors[i]);
    fputc(']', out);
}

/* What the script needs to find errors as analysis/noise.c does. */
static void write_noise(const struct noise *noise, FILE *out)
{
    fprintf(out,
            ",\n\"noise\":{\"name\":\"%s\",\"runs\":[%" PRIu32 ",%" PRIu32 "],\"weight\":%.17g",
            noise_name(noise), noise->base_runs, noise->new_runs, noise->weight);
    write_factors(out, "student", noise->student);
    write_factors(out, "normal", noise->normal);
    fputc('}', out);
}

/* Each of the page's samples gets its cost in the report's type, which may be 0. */
static void write_values(const struct page_writer *writer, const struct report *report)
{
    struct cost *costs = xcalloc(report->profile->samples.count, sizeof(*costs));
    const struct report_sample *const *samples = writer->samples.items;
    FILE *out = writer->out;

    for (size_t i = 0; i < report->samples.count; i++)
        costs[report->samples.items[i].source] = report->samples.items[i].cost;
    fputs(",\n\"values\":[", out);
    for (size_t i = 0; i < writer->samples.count; i++)
        fprintf(out, "%s%" PRId64, comma(i), costs[samples[i]->source].value);
    fputs("],\n\"variances\":[", out);
    for (size_t i = 0; has_errors(&report->noise) && i < writer->samples.count; i++)
        fprintf(out, "%s%.7g", comma(i), costs[samples[i]->source].variance);
    fputs("],\n\"sampleRuns\":[", out);
    for (size_t i = 0; report->noise.kind == NOISE_RUNS && i < writer->samples.count; i++)
        fprintf(out, "%s%" PRIu32, comma(i), costs[samples[i]->source].run);
    fputc(']', out);
    free(costs);
}

/* The fields that differ from one sample type to another. */
static void write_type(const struct page_writer *writer, const struct report *report)
{
    FILE *out = writer->out;

    fputs("\"type\":", out);
    put_json_string(out, report->type.type);
    fputs(",\"unit\":", out);
    put_json_string(out, report->type.unit);
    fprintf(out, ",\"total\":%" PRId64, report->total);
    write_units(report, out);
    write_strings(out, "header", &report->header);
    write_strings(out, "notes", &report->notes);
    write_values(writer, report);
    write_noise(&report->noise, out);
    if (report->is_comparison) {
        fprintf(out, ",\n\"verdict\":\"%s\",\"headline\":", verdict_word(report->verdict));
        put_json_string(out, report->headline);
    }
}

/* The number of samples only repeats the type that they sampled. */
static bool is_other_type(const struct report *shown, uint32_t type)
{
    return type != shown->type_index && type != find_sample_type(shown->profile, "samples");
}

static bool has_other_types(const struct report *shown)
{
    for (uint32_t type = 0; type < shown->profile->types.count; type++)
        if (is_other_type(shown, type))
            return true;
    return false;
}

/* The same choices, for a further report. */
static struct analysis_options options_for(const struct report *shown, size_t type)
{
    struct analysis_options options = *shown->options;

    options.sample_index = intern_format("%zu", type);
    options.unit = NULL;
    options.is_quiet = true;
    return options;
}

static void write_other_types(const struct page_writer *writer, const struct report *shown)
{
    size_t count = 0;

    fputs(",\n\"otherTypes\":[", writer->out);
    for (uint32_t type = 0; writer->report != shown && type < shown->profile->types.count; type++) {
        struct analysis_options options = options_for(shown, type);
        struct report report = {0};
        struct error error;

        if (!is_other_type(shown, type))
            continue;
        if (!report_build(&report, shown->profile, &options, &error)) {
            complain("the page lacks %s: %s", printable(shown->profile->types.items[type].type),
                     error.text);
        } else if (report.is_comparison == shown->is_comparison) {
            fprintf(writer->out, "%s{", comma(count++));
            write_type(writer, &report);
            fputc('}', writer->out);
        }
        report_release(&report);
    }
    fputc(']', writer->out);
}

/* The type that events are of. A profile that has only a heap has none, but may have levels. */
static size_t timed_type(const struct report *shown)
{
    const value_types *types = &shown->profile->types;

    for (size_t type = 0; !unit_is_time(shown->type.unit) && type < types->count; type++)
        if (unit_is_time(types->items[type].unit))
            return type;
    return shown->type_index;
}

static void write_idle_samples(const struct page_writer *writer, const struct report *timed)
{
    bool *is_idle = find_idle_label_sets(timed);
    size_t count = 0;

    fputs(",\n\"idleSamples\":[", writer->out);
    for (size_t i = 0; i < writer->samples.count; i++) {
        if (is_idle[writer->samples.items[i]->labels])
            fprintf(writer->out, "%s%zu", comma(count++), i);
        is_idle[writer->samples.items[i]->labels] = false;
    }
    fputc(']', writer->out);
    free(is_idle);
}

/* The timeline and the waits, which stay whatever type is shown. */
static void write_times(const struct page_writer *writer, const struct report *shown)
{
    const struct profile *profile = shown->profile;
    size_t type = writer->report == shown ? shown->type_index : timed_type(shown);
    struct analysis_options options = options_for(shown, type);
    uint32_t *places = xcalloc(profile->samples.count, sizeof(*places));
    struct report other = {0};
    struct error error;
    const struct report *timed =
        type != shown->type_index && report_build(&other, profile, &options, &error) ? &other
                                                                                     : shown;

    for (size_t i = 0; i < profile->samples.count; i++)
        places[i] = (uint32_t)writer->samples.count;
    for (uint32_t i = 0; i < writer->samples.count; i++)
        places[writer->samples.items[i]->source] = i;
    fputs(",\n\"timedType\":", writer->out);
    put_json_string(writer->out, timed->type.type);
    fputs(",\n\"timeline\":", writer->out);
    write_page_timeline(timed, places, writer->out);
    if (can_find_waits(timed, &error)) {
        fputs(",\n\"waits\":", writer->out);
        put_waits_json(timed, writer->out);
    }
    if (is_of_wall_time(timed) && !timed->is_comparison)
        write_idle_samples(writer, timed);
    report_release(&other);
    free(places);
}

static void write_page(const struct report *shown, const struct report *stacks,
                       const struct view_options *options, FILE *out)
{
    struct page_writer writer = {
        stacks, options, out, xcalloc(stacks->frames.count, sizeof(uint32_t)), {0}};

    fputs("{\"title\":", out);
    put_json_string(out, report_title(shown, options));
    fprintf(out, ",\"comparison\":%s,\"withSource\":%s", shown->is_comparison ? "true" : "false",
            options->no_source ? "false" : "true");
    fputs(",\n\"palette\":", out);
    put_palette_json(out);
    write_unit_list(out, "timeUnits", true);
    write_unit_list(out, "sizeUnits", false);
    write_functions(stacks, out);
    write_sites_and_files(&writer);

    for (size_t i = 0; i < stacks->samples.count; i++)
        ARRAY_PUSH(writer.samples, &stacks->samples.items[i]);
    ARRAY_SORT(writer.samples, by_stack, &writer);
    write_stacks(&writer);
    write_page_labels(stacks, writer.samples.items, out);
    fputs(",\n", out);
    write_type(&writer, shown);
    write_other_types(&writer, shown);
    write_times(&writer, shown);
    fputc('}', out);
    free((void *)writer.samples.items);
    free(writer.frame_sites);
}

void write_page_data(const struct report *report, const struct view_options *options, FILE *out)
{
    struct analysis_options of_all = options_for(report, report->type_index);
    struct report all = {0};
    struct error error;
    bool has_all = has_other_types(report);

    of_all.keeps_zeros = true;
    of_all.drop_negative = false;
    if (has_all && !(has_all = report_build(&all, report->profile, &of_all, &error)))
        complain("the page has only %s: %s", printable(report->type.type), error.text);
    write_page(report, has_all ? &all : report, options, out);
    report_release(&all);
}
