#include "analysis/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/totals.h"
#include "profile/facts.h"
#include "profile/narrowing.h"
#include "util/printable.h"
#include "util/text.h"
#include "util/units.h"

enum { LONGEST_NAME = 60 };

/* Of the base, for a row's change to be worth the headline. */
#define LEAST_NOTABLE_SHARE 0.01

const char *verdict_word(enum verdict verdict)
{
    static const char *const words[] = {[VERDICT_UNCLEAR] = "unclear",
                                        [VERDICT_LESS] = "less",
                                        [VERDICT_MORE] = "more",
                                        [VERDICT_EMPTY] = "empty",
                                        [VERDICT_INTERVAL] = "interval"};

    return words[verdict];
}

static const char *saved_name_of_base(const struct profile *profile)
{
    for (size_t i = profile->comments.count; i-- > 0;)
        if (starts_with(profile->comments.items[i], SAVED_BASE_NAME))
            return profile->comments.items[i] + strlen(SAVED_BASE_NAME);
    return "the base";
}

const char *name_of_base(const struct profile *profile)
{
    struct stretch stretch = stretch_of(profile, true);

    if (!stretch.is_cut && !stretch_of(profile, false).is_cut)
        return saved_name_of_base(profile);
    return intern_format("%s of %s", stretch.is_cut ? format_stretch(stretch) : "all",
                         saved_name_of_base(profile));
}

static bool has_recorded_nothing(const struct report *report, bool of_base)
{
    struct totals totals = side_totals(report, of_base);

    /* That nothing is in use is a result. */
    if (report->measure.heap && !totals.value)
        return !totals.has_heap;
    return totals.value == totals.lost;
}

const char *why_empty(const struct report *report)
{
    bool is_kept[2] = {false, false};

    if (has_recorded_nothing(report, false))
        return report->measure.heap ? "the new profile has no allocations"
                                    : "the new profile has no samples";
    if (has_recorded_nothing(report, true))
        return report->measure.heap ? "the base has no allocations" : "the base has no samples";
    if (report->measure.heap && !report->filters.count)
        return NULL;
    for (size_t i = 0; i < report->samples.count; i++)
        is_kept[report->samples.items[i].is_base] |= report->samples.items[i].cost.value != 0;
    if (is_kept[0])
        return is_kept[1] ? NULL : "the filters match nothing in the base";
    return is_kept[1] ? "the filters match nothing in the new profile"
                      : "the filters match nothing in either profile";
}

/* Two digits, since a third is noise; but only what has gone altogether is 100% less. */
static const char *round_percent(int64_t value, int64_t whole)
{
    double percent = fabs(100.0 * (double)value / (double)whole);

    if (value < 0 && percent >= 99.5 && value != -whole)
        return intern_format("%.1f%%", fmin(percent, 99.9));
    return intern_format(percent >= 10 ? "%.0f%%" : "%.2g%%", percent);
}

static const char *direction(const struct report *report, int64_t change)
{
    /* More time in a stretch may be more work, and not slower work. */
    if (unit_is_time(report->type.unit) && !report->measure.is_contention &&
        !stretch_of(report->profile, false).is_cut && !stretch_of(report->profile, true).is_cut)
        return change < 0 ? "faster" : "slower";
    return intern_format("%s in %s", change < 0 ? "lower" : "higher", report->type.type);
}

/* Changes can cancel in the total. */
static const char *notable_row(const struct report *report)
{
    const struct node *most = NULL;

    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];

        if (is_significant(&report->noise, node->flat) &&
            fabs((double)node->flat.value) >= LEAST_NOTABLE_SHARE * (double)report->selected.base &&
            (!most || llabs(node->flat.value) > llabs(most->flat.value) ||
             node->flat.value == llabs(most->flat.value)))
            most = node;
    }
    if (!most)
        return NULL;
    return intern_format("%s %s by %s of the total", printable_within(most->name, LONGEST_NAME),
                         most->flat.value < 0 ? "shrank" : "grew",
                         round_percent(most->flat.value, report->selected.base));
}

static const char *describe_unclear(const struct report *report, const char *base)
{
    const char *row = notable_row(report), *noise = noise_name(&report->noise);
    struct cost sum = report->selected;

    if (report->options->normalize && !report->filters.count)
        return intern_format("Scaled to %s: %s%s%s", base, row ? row : "no row changed much",
                             *noise ? row ? ", beyond " : " beyond " : "", noise);

    const char *total =
        sum.value && *noise
            ? intern_format("No clear change from %s: %s%s is within %s (±%s)", base,
                            sum.value < 0 ? "-" : "+", round_percent(sum.value, sum.base), noise,
                            round_percent(cost_error(&report->noise, sum), sum.base))
            : intern_format("The same total as %s", base);
    return row ? intern_format("%s, but %s", total, row) : total;
}

static const char *describe_interval(const struct report *report, const char *base)
{
    if (!report->whole.value && report->measure.heap && report->measure.heap != HEAP_ALLOCATED)
        return intern_format("The same total as %s, another snapshot of the same run", base);
    if (!report->whole.value)
        return intern_format("No change: %s holds the very same samples", base);
    return intern_format("%s %s than %s, %s snapshot of the same run",
                         format_quantity(llabs(report->selected.value), report->type.unit).text,
                         report->selected.value < 0 ? "less" : "more", base,
                         report->snapshots == BASE_IS_EARLIER ? "an earlier" : "a later");
}

/* No percentage can be given of nothing. */
static void judge_growth_from_nothing(struct report *report, const char *base)
{
    struct cost sum = report->selected;
    bool has_grown = is_significant(&report->noise, sum);

    report->verdict = has_grown ? VERDICT_MORE : VERDICT_UNCLEAR;
    report->headline =
        !sum.value
            ? intern_format("The same total as %s: none", base)
            : intern_format(
                  "%s more in %s than %s, which has none%s",
                  format_quantity(sum.value, report->type.unit).text, report->type.type, base,
                  has_grown ? "" : intern_format(", but within %s", noise_name(&report->noise)));
}

static const char *describe_certainty(const struct noise *noise)
{
    if (has_errors(noise))
        return intern_format("beyond %s", noise_name(noise));
    return noise->kind == NOISE_EXACT ? "by exact counts" : "with an unknown error";
}

void reach_verdict(struct report *report)
{
    const char *base = printable_within(name_of_base(report->profile), LONGEST_NAME);
    const char *emptiness = why_empty(report);
    struct cost sum = report->selected;
    /* What is left of a scaled total is rounding. */
    bool is_level = report->options->normalize && !report->filters.count;

    if (report->noise.kind == NOISE_NONE && report->samples.count) {
        report->verdict = VERDICT_INTERVAL;
        report->headline = describe_interval(report, base);
    } else if (report->measure.heap && !emptiness && !sum.base) {
        judge_growth_from_nothing(report, base);
    } else if (emptiness || !sum.base) {
        report->verdict = VERDICT_EMPTY;
        report->headline = intern_format("Cannot be compared with %s: %s", base,
                                         emptiness ? emptiness : "its values add up to 0");
        return;
    } else if (is_level || !is_significant(&report->noise, sum)) {
        report->verdict = VERDICT_UNCLEAR;
        report->headline = describe_unclear(report, base);
    } else {
        report->verdict = sum.value < 0 ? VERDICT_LESS : VERDICT_MORE;
        report->headline =
            intern_format("%s %s than %s, %s", round_percent(sum.value, sum.base),
                          direction(report, sum.value), base, describe_certainty(&report->noise));
    }
    if (report->filters.count)
        report->headline = intern_format("%s (filtered%s)", report->headline,
                                         report->options->normalize ? " and scaled" : "");
}
