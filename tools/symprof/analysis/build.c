#include "analysis/build.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/diagnose_comparison.h"
#include "analysis/diagnose_heap.h"
#include "analysis/diagnose_names.h"
#include "analysis/diagnose_noise.h"
#include "analysis/diagnose_rows.h"
#include "analysis/diagnose_run.h"
#include "analysis/diagnose_stacks.h"
#include "analysis/diagnose_timeline.h"
#include "analysis/diagnose_waits.h"
#include "analysis/figures.h"
#include "analysis/frame_filter.h"
#include "analysis/header.h"
#include "analysis/line_matching.h"
#include "analysis/namesakes.h"
#include "analysis/net_changes.h"
#include "analysis/nodes.h"
#include "analysis/notes.h"
#include "analysis/positions.h"
#include "analysis/renames.h"
#include "analysis/renumbering.h"
#include "analysis/snapshots.h"
#include "analysis/tag_filter.h"
#include "analysis/verdict.h"
#include "analysis/wait_split.h"
#include "analysis/weighing.h"
#include "profile/counterparts.h"
#include "profile/kinds.h"
#include "profile/narrowing.h"
#include "profile/timeline.h"
#include "util/text.h"
#include "util/units.h"

/* Inlined frames multiply the size of a small file, so their sum needs a limit of its own. */
enum { MAX_EXPANDED_FRAMES = 1 << 28 };

/* A view in time order, and a stretch, can be only of time. */
static bool check_timeline(const struct report *report, struct error *error)
{
    const struct analysis_options *options = report->options;
    const char *type = options->sample_index;

    if (options->needs_timeline && !has_timeline(report->profile, false))
        return fail(error, "--%s: the profile has no timeline. " HOW_TO_KEEP_TIMELINE,
                    options->subject_flag);
    if (type && measure_of((struct value_type){type, ""}).heap &&
        (options->needs_timeline || stretch_of(report->profile, false).is_cut ||
         stretch_of(report->profile, true).is_cut))
        return fail(error, "--%s: " HEAP_HAS_NO_TIMES,
                    options->type_flag ? options->type_flag
                                       : intern_format("sample_index=%s", type));
    return true;
}

static size_t default_type(const struct report *report)
{
    uint32_t of_time = default_type_of_kind(report->profile, TIME_KIND);

    return report->options->needs_timeline && of_time != NO_ID
               ? of_time
               : profile_default_type(report->profile);
}

static bool choose_type(struct report *report, struct error *error)
{
    const struct profile *profile = report->profile;
    const char *wanted = report->options->sample_index;

    if (!wanted && (report->options->lists_waits || report->options->no_idle) &&
        find_sample_type(profile, "wall") != NO_ID)
        wanted = "wall";

    size_t index = wanted ? find_sample_type(profile, wanted) : default_type(report);

    if (index >= profile->types.count)
        return fail_for_type(profile, report->options->type_flag, wanted ? wanted : "", error);
    report->type_index = index;
    report->type = profile->types.items[index];
    report->measure = measure_of(report->type);
    if (report->options->lists_leaks && report->measure.heap != HEAP_IN_USE)
        return fail(error, "--leaks lists what is in use, so it cannot show %s", report->type.type);
    if (report->options->lists_waits && !can_find_waits(report, error))
        return false;

    report->count_index = report->measure.heap ? NO_ID : find_sample_type(profile, "samples");
    if (report->count_index != NO_ID &&
        is_fractional_count(profile->types.items[report->count_index].unit))
        report->count_index = NO_ID;
    for (int of_base = 0; report->measure.heap && of_base <= 1; of_base++)
        report->heap_sampling[of_base] = find_heap_sampling(profile, of_base);
    return true;
}

/* A stack of the profile, once it has been through the filters. */
struct converted_stack {
    enum { NOT_SEEN, KEPT, DROPPED } state;
    uint32_t id; /* in report->stacks */
};

static bool select_samples(struct report *report, const struct sites *sites,
                           const struct frame_filter *filter, const uint8_t *fates,
                           const struct weighing *weighing, struct error *error)
{
    const struct profile *profile = report->profile;
    struct converted_stack *converted =
        xcalloc(key_table_count(&profile->stacks), sizeof(*converted));
    struct node_maker maker;
    site_stack stack = {0};
    sample_order order = order_samples(weighing);
    bool *has_shrunk =
        report->options->drop_negative ? find_shrunken(weighing, sites, fates) : NULL;
    size_t expanded = 0;

    node_maker_init(&maker, report, sites);
    for (size_t next = 0; next < order.count && expanded <= MAX_EXPANDED_FRAMES; next++) {
        uint32_t i = order.items[next];
        const struct sample *source = &profile->samples.items[i];
        struct converted_stack *own = &converted[source->stack];
        struct report_sample sample = {.source = i,
                                       .labels = compared_labels(profile, source),
                                       .is_base = source->is_base,
                                       .cost = weigh_sample(weighing, i),
                                       .count = sample_count(report, i)};
        size_t size;

        cost_add(&report->whole, sample.cost);
        if (fates[sample.labels] || (!sample.cost.value && !report->options->keeps_zeros) ||
            (has_shrunk && has_shrunk[i]))
            continue;
        if (own->state == NOT_SEEN) {
            sites_expand(sites, profile, source->stack, &stack);
            expanded += stack.count;
            own->state = frame_filter_apply(filter, &stack) ? KEPT : DROPPED;
            if (own->state == KEPT) {
                node_maker_convert(&maker, &stack);
                own->id = key_table_add(&report->stacks, stack.items,
                                        stack.count * sizeof(uint32_t), NULL);
            }
        }
        if (own->state == DROPPED)
            continue;
        sample.frames = key_table_key(&report->stacks, own->id, &size);
        sample.depth = (uint32_t)(size / sizeof(uint32_t));
        ARRAY_PUSH(report->samples, sample);
    }
    node_maker_release(&maker);
    free(stack.items);
    free(order.items);
    free(has_shrunk);
    free(converted);
    return expanded <= MAX_EXPANDED_FRAMES ||
           fail(error, "the profile's distinct stacks hold more than the limit of %d frames",
                MAX_EXPANDED_FRAMES);
}

static int64_t find_total(const struct weighing *weighing, const struct sites *sites,
                          const struct totals *totals)
{
    const struct report *report = weighing->report;
    bool relative = report->options->relative_percentages;

    if (report->options->base == BASE_SUBTRACTED && !relative)
        return sum_of_changes(weighing, sites);
    /* A heap may grow from nothing. */
    if (report->is_comparison && (report->whole.base || !report->measure.heap))
        return relative ? report->selected.base : report->whole.base;
    return relative ? report->selected.value : totals->value;
}

/* Tells namesakes apart, and gives the base's code the names and lines that it has now. */
static void identify_sites(struct report *report, struct sites *sites, const struct totals *totals)
{
    const struct profile *profile = report->profile;
    string_list renumbered = {0};

    renumber_base_closures(sites, profile, &renumbered);
    note_renumbering(report, totals, &renumbered);
    free((void *)renumbered.items);
    if (report->is_comparison)
        follow_renames(sites, profile, &report->renames);
    separate_namesakes(sites, profile);
    separate_by_position(sites, profile);
    if (report->is_comparison)
        match_lines(sites, report);
}

static bool build_samples(struct report *report, const struct totals *totals, struct error *error)
{
    const struct profile *profile = report->profile;
    uint8_t *fates = xcalloc(key_table_count(&profile->label_sets), sizeof(*fates));
    struct weighing weighing = {0};
    struct frame_filter filter = {0};
    struct sites sites;

    sites_build(&sites, profile);
    identify_sites(report, &sites, totals);
    frame_filter_init(&filter, profile, &sites, report->options, &report->filters);

    if (report->options->drop_negative)
        ARRAY_PUSH(report->filters, intern("drop_negative"));

    bool ok = filter_label_sets(report, fates, error);
    if (ok) {
        weighing_init(&weighing, report, fates);
        ok = select_samples(report, &sites, &filter, fates, &weighing, error);
    }
    if (ok) {
        sum_node_costs(report);
        report->total = find_total(&weighing, &sites, totals);
    }
    frame_filter_release(&filter);
    sites_release(&sites);
    weighing_release(&weighing);
    free(fates);
    return ok;
}

/* What the errors of one run on each side come from. */
static enum noise_kind find_noise_kind(const struct report *report)
{
    int64_t new = report->heap_sampling[0].widest;
    int64_t base = report->is_comparison ? report->heap_sampling[1].widest : new;

    if (report->snapshots && !report->options->normalize)
        return NOISE_NONE;
    if (!report->measure.heap)
        return report->selected.variance > 0 ? NOISE_SAMPLING : NOISE_UNKNOWN;
    if (!new || !base)
        return NOISE_UNKNOWN;
    return new > 1 || base > 1 ? NOISE_SAMPLING : NOISE_EXACT;
}

static bool judge_comparison(struct report *report, struct error *error)
{
    const uint32_t *runs = report->run_counts;

    if (report->options->expects_runs && runs[0] == 1 && runs[1] == 1)
        return fail(error, "--runs needs several profiles on a side, but each has one run. Give "
                           "more, or make them with symprof record --repeat=5");
    /* Scaled snapshots of repeated runs are no pairs of independent runs either. */
    report->noise = find_noise(find_noise_kind(report), report->snapshots ? 0 : runs[1], runs[0],
                               report->selected);
    reach_verdict(report);
    return true;
}

static void diagnose_side(struct report *report, const struct totals *totals)
{
    if (report->measure.heap) {
        diagnose_heap(report, totals);
    } else if (!report->measure.is_contention) {
        diagnose_waits(report, totals);
        diagnose_run(report, totals);
        diagnose_rows(report, totals);
    } else if (!totals->value) {
        add_note(report, totals, "The profile has no contentions.");
    }
    diagnose_timeline(report, totals);
    diagnose_stacks(report, totals);
    diagnose_names(report, totals);
}

bool report_build(struct report *report, const struct profile *profile,
                  const struct analysis_options *options, struct error *error)
{
    *report = (struct report){.profile = profile, .options = options};
    if (!check_timeline(report, error) || !choose_type(report, error))
        return false;

    struct totals new = side_totals(report, false), base = side_totals(report, true);

    report->is_comparison = base.value || base.has_heap || options->base != BASE_NOT_GIVEN;
    if (report->is_comparison && options->needs_timeline)
        return fail(
            error,
            "--%s cannot show a comparison, whose sides share no axis of time. Show each by itself",
            options->subject_flag);
    report->snapshots = is_earlier_snapshot(report, true)    ? BASE_IS_EARLIER
                        : is_earlier_snapshot(report, false) ? BASE_IS_LATER
                                                             : NOT_SNAPSHOTS;
    if (!build_samples(report, &new, error) || !choose_unit(report, error) ||
        (report->is_comparison && !judge_comparison(report, error)))
        return false;
    if (report->measure.heap && !report->is_comparison)
        report->noise = find_noise(find_noise_kind(report), 0, 0, report->selected);

    write_header(report, &new);
    diagnose_side(report, &new);
    if (report->is_comparison) {
        diagnose_side(report, &base);
        diagnose_comparison(report, &new);
        diagnose_compared_stretches(report, &new);
        diagnose_noise(report, &new);
    }
    return true;
}
