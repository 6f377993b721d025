#include "analysis/diagnose_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/frame_match.h"
#include "analysis/notes.h"
#include "util/printable.h"
#include "util/text.h"

enum { MAX_LISTED = 3, LONGEST_LISTED = 80 };
enum { AMPLE_RUNS = 8, UNLIKE_RUNS = 3 };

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

static void note_unlike_runs(struct report *report, const struct totals *totals)
{
    for (int of_base = 0; !report->options->normalize && of_base <= 1; of_base++) {
        struct run_range range = range_of_runs(report, of_base);

        if (range.most / UNLIKE_RUNS > range.least)
            add_note(
                report, totals,
                "The %s runs range from %s to %s, which hides changes. Check that they did the "
                "same work: a first run may fill a cache, or use up its input.",
                of_base ? "base's" : "new", format_quantity(range.least, report->type.unit).text,
                format_quantity(range.most, report->type.unit).text);
    }
}

static void note_noise(struct report *report, const struct totals *totals)
{
    static const char machine[] = "Machine noise (other load, clock speed, caches) comes on top: "
                                  "to allow for it, record both with symprof record --repeat=5.";
    const struct noise *noise = &report->noise;

    if (noise->kind == NOISE_NONE)
        add_note(report, totals,
                 "These are two snapshots of one run. They subtract exactly, to the samples taken "
                 "between them, and say nothing about a change in speed.");
    else if (noise->kind == NOISE_RUNS)
        add_note(report, totals,
                 "The ± figures come from the spread between runs, at 95%% confidence for all rows "
                 "together; ~ marks a change within them.%s",
                 noise->base_runs + noise->new_runs < AMPLE_RUNS
                     ? " So few runs show only large changes: record five on each side."
                     : "");
    else if (noise->kind == NOISE_SAMPLING)
        add_note(report, totals,
                 "The ± figures are sampling error alone, at 95%% confidence; ~ marks a change "
                 "within them. %s",
                 machine);
    else
        add_note(report, totals,
                 "The profiles give no sample counts, so the sampling error is unknown. %s",
                 machine);
}

void diagnose_comparison(struct report *report, const struct totals *totals)
{
    note_renames(report, totals);
    note_unmatched_lines(report, totals);
    note_unlike_runs(report, totals);
    if (report->verdict != VERDICT_EMPTY)
        note_noise(report, totals);
}
