#include "analysis/diagnose_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/frame_match.h"
#include "analysis/notes.h"
#include "util/printable.h"
#include "util/text.h"

enum { MAX_LISTED = 3, LONGEST_LISTED = 80 };

static const char *list_some(const string_list *names)
{
    const char *list = "";

    for (size_t i = 0; i < names->count && i < MAX_LISTED; i++)
        list = intern_format("%s%s%s", list, i ? ", " : "",
                             printable_within(names->items[i], LONGEST_LISTED));
    return names->count > MAX_LISTED
               ? intern_format("%s and %zu more", list, names->count - MAX_LISTED)
               : list;
}

static void note_renames(struct report *report, const struct totals *totals)
{
    if (report->renames.count)
        add_note(report, totals, "The base's code is shown under its new names: %s.",
                 list_some(&report->renames));
}

static void note_unmatched_lines(struct report *report, const struct totals *totals)
{
    const char *view = report->options->subject ? report->options->subject_flag : "";
    bool is_listing = strcmp(view, "list") == 0;
    struct key_table seen = {0};
    string_list names = {0};

    if (report->options->granularity != BY_LINE && !is_listing)
        return;

    struct pattern *subject = is_listing ? pattern_compile(view, report->options->subject) : NULL;
    for (size_t i = 0; i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];

        if (frame->match & LINE_UNMATCHED && (!subject || frame_matches(report, frame, subject)) &&
            key_table_add(&seen, (const void *)&frame->name, sizeof(char *), NULL) >= names.count)
            ARRAY_PUSH(names, frame->name);
    }
    if (names.count)
        add_note(report, totals,
                 "Some lines of %s could not be matched with the base's, so only their sum is "
                 "compared. They were rewritten, or the old text is gone: before you edit, save a "
                 "profile with symprof record or --proto.",
                 list_some(&names));
    if (subject)
        pattern_free(subject);
    key_table_release(&seen);
    free((void *)names.items);
}

static const char *build_id_of(const struct report *report, const struct frame *frame)
{
    uint32_t mapping = report->profile->locations.items[frame->location].mapping;

    return mapping == NO_ID ? intern("") : report->profile->mappings.items[mapping].build_id;
}

static void note_moved_addresses(struct report *report, const struct totals *totals)
{
    const struct analysis_options *options = report->options;
    struct key_table names = {0};
    string_list builds = {0}; /* the first that each name was seen in */
    bool is_rebuilt = false;

    if (options->granularity != BY_ADDRESS &&
        !(options->subject && strcmp(options->subject_flag, "disasm") == 0))
        return;
    for (size_t i = 0; !is_rebuilt && i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];
        uint32_t id = key_table_add(&names, (const void *)&frame->name, sizeof(char *), NULL);

        if (id >= builds.count)
            ARRAY_PUSH(builds, build_id_of(report, frame));
        is_rebuilt = builds.items[id] != build_id_of(report, frame);
    }
    if (is_rebuilt)
        add_note(report, totals,
                 "The code was rebuilt, so its addresses do not correspond: each shows as a loss "
                 "or a gain. Compare with --lines or --list.");
    key_table_release(&names);
    free((void *)builds.items);
}

void diagnose_comparison(struct report *report, const struct totals *totals)
{
    note_renames(report, totals);
    note_unmatched_lines(report, totals);
    note_moved_addresses(report, totals);
}
