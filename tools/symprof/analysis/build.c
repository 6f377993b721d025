#include "analysis/build.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/diagnose_comparison.h"
#include "analysis/diagnose_names.h"
#include "analysis/diagnose_noise.h"
#include "analysis/diagnose_rows.h"
#include "analysis/diagnose_run.h"
#include "analysis/diagnose_stacks.h"
#include "analysis/figures.h"
#include "analysis/frame_filter.h"
#include "analysis/header.h"
#include "analysis/line_matching.h"
#include "analysis/namesakes.h"
#include "analysis/nodes.h"
#include "analysis/notes.h"
#include "analysis/positions.h"
#include "analysis/renames.h"
#include "analysis/renumbering.h"
#include "analysis/snapshots.h"
#include "analysis/tag_filter.h"
#include "analysis/verdict.h"
#include "analysis/weighing.h"
#include "profile/counterparts.h"
#include "util/text.h"
#include "util/units.h"

/* Inlined frames multiply the size of a small file, so their sum needs a limit of its own. */
enum { MAX_EXPANDED_FRAMES = 1 << 28 };

static bool choose_type(struct report *report, struct error *error)
{
    const struct profile *profile = report->profile;
    const char *wanted = report->options->sample_index;
    size_t index = wanted ? SIZE_MAX : profile_default_type(profile);

    report->count_index = NO_ID;
    for (uint32_t i = 0; i < profile->types.count; i++) {
        const char *type = profile->types.items[i].type;

        if (wanted && (strcmp(wanted, type) == 0 || strcmp(wanted, intern_format("%u", i)) == 0))
            index = i;
        if (strcmp(type, "samples") == 0 && !is_fractional_count(profile->types.items[i].unit))
            report->count_index = i;
    }
    if (index >= profile->types.count)
        return fail(error, "--sample_index=%s: the profile has only %s", wanted ? wanted : "",
                    profile_type_names(profile));
    report->type_index = index;
    report->type = profile->types.items[index];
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
        if (fates[sample.labels] || !sample.cost.value)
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
    free(converted);
    return expanded <= MAX_EXPANDED_FRAMES ||
           fail(error, "the profile's distinct stacks hold more than the limit of %d frames",
                MAX_EXPANDED_FRAMES);
}

/* pprof's total under --base: what is left, without signs, once equal stacks have cancelled. */
static int64_t sum_of_changes(const struct weighing *weighing, const struct sites *sites)
{
    const struct profile *profile = weighing->report->profile;
    sample_order order = order_samples(weighing);
    int64_t *changes = xcalloc(profile->samples.count, sizeof(*changes)), sum = 0;
    struct key_table distinct = {0};
    string_list names = {0};
    site_stack stack = {0};

    for (size_t i = 0; i < order.count; i++) {
        sites_expand(sites, profile, profile->samples.items[order.items[i]].stack, &stack);
        names.count = 0;
        for (size_t k = 0; k < stack.count; k++)
            ARRAY_PUSH(names, sites->all.items[stack.items[k]].name);
        changes[key_table_add(&distinct, names.items, names.count * sizeof(char *), NULL)] +=
            weigh_sample(weighing, order.items[i]).value;
    }
    for (size_t i = 0; i < key_table_count(&distinct); i++)
        sum += llabs(changes[i]);
    key_table_release(&distinct);
    free((void *)names.items);
    free(stack.items);
    free(order.items);
    free(changes);
    return sum;
}

static int64_t find_total(const struct weighing *weighing, const struct sites *sites,
                          const struct totals *totals)
{
    const struct report *report = weighing->report;
    bool relative = report->options->relative_percentages;

    if (report->options->base == BASE_SUBTRACTED && !relative)
        return sum_of_changes(weighing, sites);
    if (report->is_comparison)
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

static bool judge_comparison(struct report *report, struct error *error)
{
    const uint32_t *runs = report->run_counts;
    bool is_exact = report->snapshots && !report->options->normalize;

    if (report->options->expects_runs && runs[0] == 1 && runs[1] == 1)
        return fail(error, "--runs needs several profiles on a side, but each has one run. Give "
                           "more, or make them with symprof record --repeat=5");
    /* Scaled snapshots of repeated runs are no pairs of independent runs either. */
    report->noise = report->snapshots ? find_noise(is_exact, 0, 0, report->selected)
                                      : find_noise(false, runs[1], runs[0], report->selected);
    reach_verdict(report);
    return true;
}

bool report_build(struct report *report, const struct profile *profile,
                  const struct analysis_options *options, struct error *error)
{
    *report = (struct report){.profile = profile, .options = options};
    if (!choose_type(report, error))
        return false;

    struct totals new = side_totals(report, false), base = side_totals(report, true);

    report->is_comparison = base.value || options->base != BASE_NOT_GIVEN;
    report->snapshots = is_earlier_snapshot(profile, true)    ? BASE_IS_EARLIER
                        : is_earlier_snapshot(profile, false) ? BASE_IS_LATER
                                                              : NOT_SNAPSHOTS;
    if (!build_samples(report, &new, error) || !choose_unit(report, error) ||
        (report->is_comparison && !judge_comparison(report, error)))
        return false;

    write_header(report, &new);
    diagnose_run(report, &new);
    diagnose_rows(report, &new);
    diagnose_stacks(report, &new);
    diagnose_names(report, &new);
    if (report->is_comparison) {
        diagnose_run(report, &base);
        diagnose_rows(report, &base);
        diagnose_stacks(report, &base);
        diagnose_names(report, &base);
        diagnose_comparison(report, &new);
        diagnose_noise(report, &new);
    }
    return true;
}
