#include "analysis/diagnose_timeline.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/figures.h"
#include "analysis/notes.h"
#include "profile/facts.h"
#include "profile/narrowing.h"
#include "profile/timeline.h"
#include "util/numbers.h"
#include "util/text.h"

/* From when the side has all its events, to the next millisecond; or NULL if it has them all. */
static const char *whole_from(const struct report *report, bool of_base)
{
    int64_t whole_ns = timeline_whole_from(report->profile, of_base, report->measure.heap);

    return whole_ns ? format_seconds(next_millisecond(whole_ns)) : NULL;
}

void describe_timeline(struct report *report)
{
    struct stretch stretch = stretch_of(report->profile, false);
    const char *whole = whole_from(report, false);

    if (stretch.is_cut)
        ARRAY_PUSH(report->header,
                   intern_format("Stretch: %s%s, of %s in all%s", format_stretch(stretch),
                                 report->run_counts[0] > 1 ? " in each run" : "",
                                 format_duration(stretch.run_ns).text,
                                 stretch.untimed_ns
                                     ? intern_format(", without %s of samples that have no time",
                                                     format_duration(stretch.untimed_ns).text)
                                     : ""));
    if (whole)
        ARRAY_PUSH(report->header,
                   intern_format("Timeline: whole from %s on; older %s were dropped", whole,
                                 report->measure.heap ? "heap levels" : "events"));
}

static void note_untimed(struct report *report, const struct totals *totals, struct stretch stretch)
{
    int64_t sampled_ns = 0;

    for (size_t i = 0; i < report->profile->processes.count; i++) {
        const struct process *process = &report->profile->processes.items[i];

        if (is_on_side(report, process, totals->of_base))
            sampled_ns = saturating_add(sampled_ns, MAX(process->sampled_ns, 0));
    }
    if (stretch.untimed_ns > sampled_ns / 50)
        add_note(report, totals,
                 "%s of samples have no time, so they are left out, though some may belong to this "
                 "stretch. They are time that was lost, or that of a process without a timeline. A "
                 "report on the whole run has them.",
                 format_duration(stretch.untimed_ns).text);
}

static void note_missing_events(struct report *report, const struct totals *totals)
{
    const struct timeline *timeline = &report->profile->timeline;
    int64_t missing_ns = totals->value;

    if (strcmp(report->type.unit, "nanoseconds") != 0)
        return;
    for (size_t i = 0; i < timeline->events.count; i++)
        if (report->profile->samples.items[timeline->events.items[i].sample].is_base ==
            totals->of_base)
            missing_ns -= timeline->events.items[i].weight_ns;
    if (missing_ns > totals->value / 200)
        add_note(report, totals,
                 "%s of the samples (%s) have no time, so they are not shown. They are time that "
                 "was lost, or that of a process without a timeline. --text has them.",
                 format_percent(missing_ns, totals->value).text, format_duration(missing_ns).text);
}

static void note_clocks(struct report *report, const struct totals *totals)
{
    size_t recordings = count_recordings(report, totals->of_base);
    const char *boot = NULL;
    bool has_other_boot = false;

    if (report->run_counts[totals->of_base] > 1)
        return;
    for (size_t i = 0; i < report->profile->processes.count; i++) {
        const struct process *process = &report->profile->processes.items[i];

        if (!is_on_side(report, process, totals->of_base) || !keeps_timeline(process))
            continue;
        has_other_boot |= boot && *boot && *process->boot && process->boot != boot;
        boot = boot && *boot ? boot : process->boot;
    }
    if (boot && recordings > 1)
        add_note(report, totals,
                 "Times count from the start of the first of %zu recordings. To count from the "
                 "start of each, add --runs.",
                 recordings);
    if (has_other_boot)
        add_note(report, totals,
                 "The processes ran on several machines, so their times line up only as well as "
                 "those machines' clocks do.");
}

void diagnose_timeline(struct report *report, const struct totals *totals)
{
    struct stretch stretch = stretch_of(report->profile, totals->of_base);
    const char *whole = whole_from(report, totals->of_base);

    note_untimed(report, totals, stretch);
    if (stretch.is_cut || report->options->shows_timeline)
        note_clocks(report, totals);
    if (!whole && report->options->needs_timeline)
        note_missing_events(report, totals);
    if (whole && report->options->shows_timeline)
        add_note(report, totals,
                 "The timeline is whole only from %s on, since only the newest events are kept. "
                 "Sums are whole. " HOW_TO_KEEP_EVENTS ".",
                 whole);
}

static bool share_a_run(const struct profile *profile)
{
    const struct process *all = profile->processes.items, *of_base = NULL;

    for (size_t i = 0; !of_base && i < profile->processes.count; i++)
        of_base = all[i].base == 1 ? &all[i] : NULL;
    for (size_t i = 0; of_base && i < profile->processes.count; i++)
        if (all[i].base != 1 && all[i].origin_ns == of_base->origin_ns &&
            all[i].run == of_base->run)
            return true;
    return false;
}

/* Of the agent, which are stretches too. What is in use does not depend on their length. */
static bool has_rounds(const struct report *report)
{
    const struct profile *profile = report->profile;

    for (size_t i = 0; report->measure.heap != HEAP_IN_USE && i < profile->processes.count; i++)
        if (strcmp(profile->processes.items[i].end, END_WENT_ON) == 0)
            return true;
    return false;
}

void diagnose_compared_stretches(struct report *report, const struct totals *totals)
{
    struct stretch new = stretch_of(report->profile, false);
    struct stretch base = stretch_of(report->profile, true);
    int64_t new_ns = totals->elapsed_ns / MAX(report->run_counts[0], 1);
    int64_t base_ns = profile_elapsed_ns(report->profile, true) / MAX(report->run_counts[1], 1);

    if (!new.is_cut && !base.is_cut && !has_rounds(report))
        return;
    if (!report->options->normalize && base_ns && llabs(new_ns - base_ns) > base_ns / 50)
        add_note(report, totals,
                 "The stretches differ in length: %s, and %s in the base. To compare shares of "
                 "each, add --normalize.",
                 format_duration(new_ns).text, format_duration(base_ns).text);
    if ((new.is_cut || base.is_cut) && share_a_run(report->profile) &&
        (!new.is_cut || !base.is_cut ||
         MAX(new.from_ns, base.from_ns) < MIN(new.to_ns, base.to_ns)))
        add_note(report, totals,
                 "The stretches overlap, so some samples count on both sides. That hides changes: "
                 "choose stretches that lie apart.");
}
