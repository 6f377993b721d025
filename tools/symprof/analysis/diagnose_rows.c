#include "analysis/diagnose_rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/frame_match.h"
#include "analysis/notes.h"
#include "util/numbers.h"

enum { HANDFUL = 10 };

const char *how_to_get_samples(const struct totals *totals)
{
    if (totals->is_stretch)
        return " Choose a longer stretch, or raise CPUPROFILE_FREQUENCY.";
    if (totals->is_from_outside)
        return " Record for longer, or raise --frequency.";
    return totals->processes ? " Run for longer, or raise CPUPROFILE_FREQUENCY."
                             : " Run for longer, or sample more often.";
}

/* For each frame, whether the view's own pattern matches it. NULL if there is none. */
static bool *find_subject(const struct report *report)
{
    if (!report->options->subject)
        return NULL;

    struct pattern *pattern =
        pattern_compile(report->options->subject_flag, report->options->subject);
    bool *matches = xcalloc(report->frames.count, sizeof(*matches));
    uint32_t *firsts = xcalloc(report->frames.count, sizeof(*firsts));
    struct key_table names = {0};

    for (uint32_t i = 0; i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];
        bool added;
        uint32_t name =
            key_table_add(&names, (const void *)&frame->name, sizeof(frame->name), &added);

        if (added)
            firsts[name] = i;
        matches[i] = added ? frame_matches(report, frame, pattern) : matches[firsts[name]];
    }
    key_table_release(&names);
    free(firsts);
    pattern_free(pattern);
    return matches;
}

static int64_t count_shown_samples(const struct report *report, bool of_base)
{
    bool *is_subject = find_subject(report);
    int64_t count = 0;

    for (size_t i = 0; i < report->samples.count && count < ENOUGH_SAMPLES; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        bool is_shown = !is_subject;

        for (size_t depth = 0; !is_shown && depth < sample->depth; depth++)
            is_shown = is_subject[sample->frames[depth]];
        if (is_shown && sample->is_base == of_base)
            count = saturating_add(count, sample->count);
    }
    free(is_subject);
    return count;
}

/* As many equal samples would give its flat cost the same error. 0 if unknown. */
static int64_t samples_in_costliest_row(const struct report *report)
{
    struct cost most = {0};

    for (size_t i = 0; i < report->nodes.count; i++)
        if (report->nodes.items[i].flat.value > most.value)
            most = report->nodes.items[i].flat;
    return most.variance > 0
               ? saturating_round((double)most.value * (double)most.value / most.variance)
               : 0;
}

void diagnose_rows(struct report *report, const struct totals *totals)
{
    if (totals->count < ENOUGH_SAMPLES)
        return;

    int64_t shown = count_shown_samples(report, totals->of_base);
    /* A comparison gives each row its error. */
    int64_t in_row =
        report->is_comparison || report->options->subject || report->options->sort_by_cum
            ? 0
            : samples_in_costliest_row(report);

    if (shown && shown < ENOUGH_SAMPLES)
        add_note(report, totals,
                 "The rows shown rest on only %" PRId64 " sample%s of %" PRId64
                 ", too few to trust: "
                 "their sum may be off by %.0f%%, and each row by more.%s",
                 shown, shown == 1 ? "" : "s", totals->count, fmin(100, 196 / sqrt((double)shown)),
                 how_to_get_samples(totals));
    else if (in_row && in_row < HANDFUL)
        add_note(report, totals,
                 "Even the costliest row rests on only %" PRId64 " sample%s, too few to trust: the "
                 "order of the rows is largely chance.%s",
                 in_row, in_row == 1 ? "" : "s", how_to_get_samples(totals));
}
