/* --collapsed: folded stacks, as flame graph tools take them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/numbers.h"
#include "util/printable.h"
#include "util/text.h"
#include "util/units.h"
#include "views/views.h"

struct folded_stack {
    const uint32_t *nodes; /* root first */
    size_t depth;
    struct cost cost;
};

/* Rounds a series of values so that their sum stays right. */
struct rounder {
    int64_t exact, written;
};

static int64_t round_next(struct rounder *rounder, int64_t value, double unit)
{
    int64_t before = rounder->written;

    rounder->exact += value;
    rounder->written = unit == 1 ? rounder->exact : saturating_round((double)rounder->exact / unit);
    return saturating_round((double)rounder->written - (double)before);
}

/* Time is written in sampling periods. That is the number of samples when all weigh the same, and
 * still in proportion to time when they do not. */
static double counting_unit(const struct report *report)
{
    const struct profile *profile = report->profile;

    if (report->options->unit && !is_fractional_count(report->type.unit))
        return report->unit_size;
    if (!report->options->sample_index && profile->period &&
        profile->period_type.unit == report->type.unit && unit_is_time(report->type.unit))
        return (double)profile->period;
    return 1;
}

static void put_count(int64_t count, int64_t parts, FILE *out)
{
    if (parts <= 1) {
        fprintf(out, " %" PRId64, count);
        return;
    }
    fprintf(out, " %s%lld%s", count < 0 ? "-" : "", llabs(count / parts), count % parts ? "." : "");
    for (int64_t rest = llabs(count % parts); rest; rest = rest * 10 % parts)
        fputc('0' + (int)(rest * 10 / parts), out);
}

/* The format has no escapes. */
static const char *folded_name(const char *name)
{
    char *copy = xstrdup(printable(name));

    for (char *c = copy; (c = strchr(c, ';'));)
        *c = ':';
    return intern_owned(copy);
}

static int compare_stacks(const void *left, const void *right, void *context)
{
    const struct folded_stack *a = left, *b = right;
    const char *const *names = context;

    for (size_t i = 0; i < a->depth && i < b->depth; i++)
        if (names[a->nodes[i]] != names[b->nodes[i]])
            return strcmp(names[a->nodes[i]], names[b->nodes[i]]);
    return COMPARE(a->depth, b->depth);
}

static struct folded_stack *fold(const struct report *report, struct key_table *distinct)
{
    struct folded_stack *stacks = xcalloc(report->samples.count, sizeof(*stacks));
    ARRAY(uint32_t) nodes = {0};

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];

        nodes.count = 0;
        for (size_t depth = sample->depth; depth-- > 0;)
            ARRAY_PUSH(nodes, sample_node(report, sample, depth));

        uint32_t id = key_table_add(distinct, nodes.items, nodes.count * sizeof(uint32_t), NULL);
        stacks[id].nodes = key_table_key(distinct, id, NULL);
        stacks[id].depth = nodes.count;
        cost_add(&stacks[id].cost, sample->cost);
    }
    free(nodes.items);
    return stacks;
}

int view_collapsed(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    const char **names = xcalloc(report->nodes.count, sizeof(*names));
    struct key_table distinct = {0};
    struct folded_stack *stacks = fold(report, &distinct);
    bool two_columns = report->is_comparison && report->options->base != BASE_SUBTRACTED;
    struct rounder base_rounder = {0}, rounder = {0};
    double unit = counting_unit(report);
    int64_t parts = parts_in_count(report->type.unit);

    for (size_t i = 0; i < report->nodes.count; i++)
        names[i] = folded_name(report->nodes.items[i].name);
    sort_items(stacks, key_table_count(&distinct), sizeof(*stacks), compare_stacks, names);

    for (const struct folded_stack *stack = stacks; stack < stacks + key_table_count(&distinct);
         stack++) {
        int64_t base = two_columns ? stack->cost.base : 0;
        int64_t before = round_next(&base_rounder, base, unit);
        int64_t after = round_next(&rounder, base + stack->cost.value, unit);

        if (!before && !after)
            continue;
        fputs(stack->depth ? names[stack->nodes[0]] : "<unknown>", out);
        for (size_t i = 1; i < stack->depth; i++) {
            fputc(';', out);
            fputs(names[stack->nodes[i]], out);
        }
        if (two_columns)
            put_count(before, parts, out);
        put_count(after, parts, out);
        fputc('\n', out);
    }
    key_table_release(&distinct);
    free(stacks);
    free((void *)names);
    return STATUS_OK;
}
