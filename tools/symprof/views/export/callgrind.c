/* --callgrind: costs by function and line, for KCachegrind and callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/sites.h"
#include "util/numbers.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/views.h"

struct routine {
    const char *name, *file, *module;
    int64_t start_line;
    size_t last_sample; /* plus one */
};

/* A line's own cost, or with a callee that of its calls. */
struct entry {
    uint32_t routine, callee;
    int64_t line, value, count;
};

struct callgrind {
    const struct report *report;
    struct key_table routine_index, entry_index;
    ARRAY(struct routine) routines;
    ARRAY(struct entry) entries;
    struct key_table written_modules, written_files, written_names;
};

static uint32_t routine_of(struct callgrind *data, const struct frame *frame)
{
    const struct profile *profile = data->report->profile;
    uint32_t id = key_table_add(&data->routine_index, &frame->name, sizeof(frame->name), NULL);

    if (id >= data->routines.count) {
        struct routine routine = {frame->name, .file = frame->file};

        routine.module = module_path(
            profile,
            frame->location == NO_ID ? NO_ID : profile->locations.items[frame->location].mapping);
        if (frame->function != NO_ID) {
            const struct function *function = &profile->functions.items[frame->function];

            routine.file = *function->file ? function->file : frame->file;
            routine.start_line = function->start_line > 0 ? function->start_line : 0;
        }
        ARRAY_PUSH(data->routines, routine);
    }
    return id;
}

static void add_entry(struct callgrind *data, const struct frame *frame, uint32_t callee,
                      int64_t value, int64_t count)
{
    struct entry entry = {routine_of(data, frame), .callee = callee};

    /* A line of another file would be shown against the wrong source. */
    if (frame->line > 0 &&
        strcmp(base_name(frame->file), base_name(data->routines.items[entry.routine].file)) == 0)
        entry.line = frame->line;

    uint64_t key[] = {entry.routine, callee, (uint64_t)entry.line};
    uint32_t id = key_table_add(&data->entry_index, key, sizeof(key), NULL);

    if (id >= data->entries.count)
        ARRAY_PUSH(data->entries, entry);
    data->entries.items[id].value += value;
    data->entries.items[id].count = saturating_add(data->entries.items[id].count, count);
}

/* Readers add up the calls into a function, so only its outermost call in a stack carries cost. */
static void add_sample(struct callgrind *data, size_t index)
{
    const struct report_sample *sample = &data->report->samples.items[index];
    const struct frame unknown = {
        .function = NO_ID, .name = intern("<unknown>"), .file = intern(""), .location = NO_ID};
    const struct frame *caller = &unknown;

    for (size_t depth = sample->depth; depth-- > 0;) {
        const struct frame *frame = &data->report->frames.items[sample->frames[depth]];
        uint32_t id = routine_of(data, frame);
        bool is_first = data->routines.items[id].last_sample != index + 1;

        data->routines.items[id].last_sample = index + 1;
        if (caller != &unknown && caller->name != frame->name)
            add_entry(data, caller, id, is_first ? sample->cost.value : 0, sample->count);
        caller = frame;
    }
    add_entry(data, caller, NO_ID, sample->cost.value, 0);
}

static int compare_entries(const void *left, const void *right, void *unused)
{
    const struct entry *a = left, *b = right;

    (void)unused;
    if (a->routine != b->routine)
        return COMPARE(a->routine, b->routine);
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(b->callee, a->callee);
}

/* A name is spelled out once, and given by its number after that. */
static void put_name(FILE *out, const char *field, struct key_table *written, const char *name)
{
    bool added;

    fprintf(out, "%s=(%u)", field, key_table_add(written, name, strlen(name), &added) + 1);
    if (added)
        fprintf(out, " %s", *name ? printable(name) : "???");
    fputc('\n', out);
}

static void put_routine(struct callgrind *data, uint32_t id, bool as_callee, FILE *out)
{
    const struct routine *routine = &data->routines.items[id];

    put_name(out, as_callee ? "cob" : "\nob", &data->written_modules, routine->module);
    put_name(out, as_callee ? "cfi" : "fl", &data->written_files, routine->file);
    put_name(out, as_callee ? "cfn" : "fn", &data->written_names, routine->name);
}

static void put_header(const struct report *report, FILE *out)
{
    fputs("# callgrind format\nversion: 1\ncreator: symprof " PACKAGE_VERSION
          "\npositions: line\nevents: ",
          out);
    for (const char *c = intern_format("%s_%s", report->type.type, report->type.unit); *c; c++)
        fputc(isalnum((unsigned char)*c) ? *c : '_', out);
    fprintf(out, "\nsummary: %" PRId64 "\n", report->selected.value);
}

int view_callgrind(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct callgrind data = {.report = report};

    for (size_t i = 0; i < report->samples.count; i++) {
        if (report->samples.items[i].cost.value < 0) {
            complain("the callgrind format has no negative costs, so it cannot hold a comparison");
            return STATUS_USAGE;
        }
    }
    for (size_t i = 0; i < report->samples.count; i++)
        add_sample(&data, i);
    ARRAY_SORT(data.entries, compare_entries, NULL);

    put_header(report, out);
    for (size_t i = 0; i < data.entries.count; i++) {
        const struct entry *entry = &data.entries.items[i];

        if (!i || entry->routine != entry[-1].routine)
            put_routine(&data, entry->routine, false, out);
        if (entry->callee != NO_ID) {
            /* Samples stand in for calls. With none, readers would take the cost as the caller's
             * own. */
            put_routine(&data, entry->callee, true, out);
            fprintf(out, "calls=%" PRId64 " %" PRId64 "\n", entry->count ? entry->count : 1,
                    data.routines.items[entry->callee].start_line);
        }
        fprintf(out, "%" PRId64 " %" PRId64 "\n", entry->line, entry->value);
    }
    key_table_release(&data.routine_index);
    key_table_release(&data.entry_index);
    key_table_release(&data.written_modules);
    key_table_release(&data.written_files);
    key_table_release(&data.written_names);
    free(data.routines.items);
    free(data.entries.items);
    return STATUS_OK;
}
