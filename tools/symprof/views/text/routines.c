#include "views/text/routines.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/frame_match.h"
#include "input/source_changes.h"
#include "util/escape.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/text/view_pattern.h"

struct gathering {
    const struct report *report;
    enum spot_kind kind;
    uint32_t *routine_of_frame; /* or NO_ID */
    ARRAY(struct routine) routines;
    struct key_table spot_index;
    ARRAY(size_t) spot_places; /* in their routines' arrays */
};

static void find_routines(struct gathering *gathering, struct pattern *pattern)
{
    const struct report *report = gathering->report;
    struct key_table names = {0};
    uint32_t *routine_of_name = xcalloc(report->frames.count, sizeof *routine_of_name);
    for (size_t i = 0; i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];
        bool added;
        uint32_t name = key_table_add(&names, frame->name, strlen(frame->name), &added);
        if (added && frame->function != NO_ID && frame_matches(report, frame, pattern)) {
            routine_of_name[name] = (uint32_t)gathering->routines.count;
            ARRAY_PUSH(gathering->routines, (struct routine){.frame = frame});
        } else if (added) {
            routine_of_name[name] = NO_ID;
        }
        gathering->routine_of_frame[i] = routine_of_name[name];
    }
    free(routine_of_name);
    key_table_release(&names);
}

static void count_once(struct tally *tally, const struct report *report, size_t sample,
                       bool is_leaf)
{
    if (tally->last_sample == sample + 1)
        return;
    tally->last_sample = sample + 1;
    cost_add(&tally->cum, report->samples.items[sample].cost);
    if (is_leaf)
        cost_add(&tally->flat, report->samples.items[sample].cost);
}

static struct spot *find_spot(struct gathering *gathering, uint32_t id, const struct frame *frame)
{
    struct routine *routine = &gathering->routines.items[id];
    uint64_t key[] = {id, frame->location, 0, 0, 0};
    if (gathering->kind == SPOT_LINE) {
        key[1] = (uintptr_t)frame->name;
        key[2] = (uintptr_t)frame->file;
        key[3] = (uint64_t)frame->line;
        key[4] = frame->match;
    }
    bool added;
    uint32_t spot = key_table_add(&gathering->spot_index, key, sizeof key, &added);
    if (added) {
        ARRAY_PUSH(gathering->spot_places, routine->spots.count);
        ARRAY_PUSH(routine->spots,
                   (struct spot){.frame = frame,
                                 .is_inlined_callee = frame->name != routine->frame->name});
    }
    return &routine->spots.items[gathering->spot_places.items[spot]];
}

/* Leaf first, so that the frame that a tally counts is the leaf if any of its frames is. */
static void add_sample(struct gathering *gathering, size_t index)
{
    const struct report *report = gathering->report;
    const struct report_sample *sample = &report->samples.items[index];
    bool is_in_leaf_code = true;
    for (size_t depth = 0; depth < sample->depth; depth++) {
        const struct frame *leaf = &report->frames.items[sample->frames[0]];
        const struct frame *frame = &report->frames.items[sample->frames[depth]];
        uint32_t id = gathering->routine_of_frame[sample->frames[depth]];
        if (id < gathering->routines.count) {
            bool is_leaf = gathering->kind == SPOT_LINE ? depth == 0 : is_in_leaf_code;
            count_once(&gathering->routines.items[id].cost, report, index, is_leaf);
            count_once(&find_spot(gathering, id, frame)->cost, report, index, is_leaf);
            if (gathering->kind == SPOT_LINE && is_in_leaf_code &&
                gathering->routine_of_frame[sample->frames[0]] == NO_ID)
                count_once(&find_spot(gathering, id, leaf)->cost, report, index, true);
        }
        is_in_leaf_code &= frame->is_inlined;
    }
}

static int compare_routines(const void *left, const void *right, void *unused)
{
    const struct routine *a = left, *b = right;
    (void)unused;
    int order = COMPARE(llabs(b->cost.cum.value), llabs(a->cost.cum.value));
    return order ? order : strcmp(a->frame->name, b->frame->name);
}

int print_routines(const struct report *report, const struct view_options *options,
                   const char *flag, enum spot_kind kind, routine_printer *print, void *context,
                   FILE *out)
{
    struct pattern *pattern = pattern_compile(flag, options->pattern);
    struct gathering gathering = {.report = report, .kind = kind};
    gathering.routine_of_frame = xcalloc(report->frames.count, sizeof(uint32_t));
    find_routines(&gathering, pattern);
    for (size_t i = 0; i < report->samples.count; i++)
        add_sample(&gathering, i);
    ARRAY_SORT(gathering.routines, compare_routines, NULL);

    size_t matched = 0, shown = 0;
    for (size_t i = 0; i < gathering.routines.count; i++) {
        struct routine *routine = &gathering.routines.items[i];
        if (routine->spots.count > 0 && matched++ == 0) {
            print_headline(report, out);
            fprintf(out, "Total: %s\n", format_value(report, report->total).text);
        }
        if (routine->spots.count > 0)
            shown += print(report, routine, context, out);
        free(routine->spots.items);
    }
    if (matched == 0)
        complain_of_no_match(flag, options->pattern);
    free(gathering.routines.items);
    free(gathering.routine_of_frame);
    free(gathering.spot_places.items);
    key_table_release(&gathering.spot_index);
    pattern_free(pattern);
    return matched == 0 ? STATUS_USAGE : shown == 0 ? STATUS_ERROR : STATUS_OK;
}

void print_routine_heading(const struct report *report, const struct routine *routine,
                           const char *file, FILE *out)
{
    fprintf(out, "ROUTINE ======================== %s%s%s\n", printable(routine->frame->name),
            *file ? " in " : "", printable(file));
    fprintf(out, "%10s %10s (flat, cum) %s of Total\n",
            format_cost(report, routine->cost.flat).text,
            format_cost(report, routine->cost.cum).text,
            format_percent(routine->cost.cum.value, report->total).text);
}

void print_tally(const struct report *report, struct tally cost, FILE *out)
{
    fprintf(out, "%10s %10s ", cost.flat.value ? format_cost(report, cost.flat).text : ".",
            cost.cum.value ? format_cost(report, cost.cum).text : ".");
}

void print_source_doubt(const struct report *report, const struct source_file *source,
                        const char *recorded_path, uint32_t location, int64_t last_line,
                        const char *indent, FILE *out)
{
    struct source_origin origin = {recorded_path,
                                   report->profile->locations.items[location].mapping, false};
    const char *doubt = source_doubt(source, report->profile, origin, last_line);
    if (doubt)
        fprintf(out, "%sThe source file %s, so lines may be off.\n", indent, doubt);
}

void put_source_line(FILE *out, const char *line)
{
    char *copy = xstrdup(line);
    for (char *rest = copy; rest;) {
        put_text(out, strsep(&rest, "\t"));
        if (rest)
            fputc('\t', out);
    }
    free(copy);
}
