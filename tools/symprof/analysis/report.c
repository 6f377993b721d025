#include "analysis/report.h"

#include <stdlib.h>
#include <string.h>

#include "util/numbers.h"
#include "util/units.h"

int64_t sample_count(const struct report *report, size_t sample)
{
    const struct profile *profile = report->profile;
    const int64_t *values = sample_values(profile, sample);

    if (report->count_index != NO_ID)
        return llabs(values[report->count_index]);
    if (profile->period && profile->period_type.unit == report->type.unit &&
        unit_is_time(report->type.unit))
        return llabs(values[report->type_index]) / profile->period;
    return 0;
}

void report_release(struct report *report)
{
    free(report->runs.items);
    free(report->nodes.items);
    free(report->frames.items);
    free(report->samples.items);
    free((void *)report->filters.items);
    free((void *)report->renames.items);
    free((void *)report->header.items);
    free((void *)report->notes.items);
    key_table_release(&report->stacks);
    *report = (struct report){0};
}

int64_t report_cutoff(const struct report *report, double fraction)
{
    int64_t sum = 0;

    if (!report->options->trim)
        return 0;
    for (size_t i = 0; i < report->nodes.count; i++)
        sum += llabs(report->nodes.items[i].flat.value);
    return saturating_round(floor((double)sum * fraction));
}

struct node_order {
    const struct node *nodes;
    bool by_cum;
};

static int compare_nodes(const void *left, const void *right, void *context)
{
    const struct node_order *order = context;
    const struct node *a = &order->nodes[*(const uint32_t *)left];
    const struct node *b = &order->nodes[*(const uint32_t *)right];
    int result = order->by_cum ? COMPARE(llabs(b->cum.value), llabs(a->cum.value))
                               : COMPARE(llabs(b->flat.value), llabs(a->flat.value));

    return result ? result : strcmp(a->name, b->name);
}

void report_sort_nodes(const struct report *report, uint32_t *ids, size_t count, bool by_cum)
{
    sort_items(ids, count, sizeof(*ids), compare_nodes,
               &(struct node_order){report->nodes.items, by_cum});
}

uint32_t *report_sorted_nodes(const struct report *report, bool by_cum)
{
    uint32_t *ids = xcalloc(report->nodes.count, sizeof(*ids));

    for (uint32_t i = 0; i < report->nodes.count; i++)
        ids[i] = i;
    report_sort_nodes(report, ids, report->nodes.count, by_cum);
    return ids;
}
