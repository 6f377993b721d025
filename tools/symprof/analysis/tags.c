#include "analysis/tags.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "format/metadata.h"
#include "profile/counterparts.h"
#include "profile/runs.h"
#include "util/text.h"

const char *namespace_of(const struct profile *profile, uint32_t set, const char *key)
{
    bool is_id = strcmp(key, LABEL_PID) == 0 || strcmp(key, LABEL_TID) == 0;
    const struct label *label = is_id ? profile_find_label(profile, set, NAMESPACE_LABEL) : NULL;

    /* A program may have a label of that name, which says nothing about its processes. */
    return label && profile->has_namespace_labels ? label->text : intern("");
}

const char *readable_value(const struct label *label)
{
    bool is_size = strcmp(label->unit, "bytes") == 0 || strcmp(label->key, LABEL_BYTES) == 0 ||
                   strcmp(label->key, LABEL_INTERVAL) == 0;

    return is_size && !*label->text ? intern(format_size(label->number).text) : label_value(label);
}

static int compare_totals(const void *left, const void *right, void *unused)
{
    const struct tag_total *a = left, *b = right;
    int order = strcmp(a->key, b->key);

    (void)unused;
    if (!order)
        order = COMPARE(llabs(b->cost.value), llabs(a->cost.value));
    if (!order)
        order = strverscmp(a->value, b->value);
    return order ? order : strverscmp(a->namespace_label, b->namespace_label);
}

struct summer {
    const struct report *report;
    tag_totals totals;
    struct key_table index;
    ARRAY(uint32_t) ids; /* of the totals that each set adds to, one set after another */
    struct set_totals {
        int64_t weight;
        size_t first, end; /* in `ids` */
    } * sets;
};

static void add_label(struct summer *summer, uint32_t set, const struct label *label)
{
    const struct profile *profile = summer->report->profile;
    struct tag_total own = {.key = label->key,
                            .value = label_value(label),
                            .readable = readable_value(label),
                            .owner = profile_owner_of(profile, set, label->key),
                            .namespace_label = namespace_of(profile, set, label->key)};
    const char *key[] = {own.key, own.value, own.namespace_label};
    uint32_t id = key_table_add(&summer->index, (const void *)key, sizeof(key), NULL);

    if (id >= summer->totals.count)
        ARRAY_PUSH(summer->totals, own);
    ARRAY_PUSH(summer->ids, id);
}

static void add_set(struct summer *summer, uint32_t set)
{
    size_t count;
    const struct label *labels = profile_labels(summer->report->profile, set, &count);

    summer->sets[set].first = summer->ids.count;
    for (const struct label *label = labels; label < labels + count; label++)
        if (!(summer->report->is_comparison && is_run_label(label)) &&
            (label == labels || label->key != label[-1].key ||
             label_value(label) != label_value(label - 1)))
            add_label(summer, set, label);
    summer->sets[set].end = summer->ids.count;
}

static int heaviest_set_first(const void *left, const void *right, void *context)
{
    const struct set_totals *sets = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return sets[a].weight != sets[b].weight ? COMPARE(sets[b].weight, sets[a].weight)
                                            : COMPARE(a, b);
}

/* An id may have had several owners, and takes that of its heaviest set. */
static void add_sets(struct summer *summer)
{
    const struct report *report = summer->report;
    ARRAY(uint32_t) used = {0};

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];

        if (!summer->sets[sample->labels].weight)
            ARRAY_PUSH(used, sample->labels);
        summer->sets[sample->labels].weight += llabs(sample->cost.value);
    }
    ARRAY_SORT(used, heaviest_set_first, summer->sets);
    for (size_t i = 0; i < used.count; i++)
        add_set(summer, used.items[i]);
    free(used.items);
}

tag_totals sum_tags(const struct report *report)
{
    struct summer summer = {report, .sets = xcalloc(key_table_count(&report->profile->label_sets),
                                                    sizeof(*summer.sets))};

    add_sets(&summer);
    for (size_t i = 0; summer.ids.count && i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        const struct set_totals *set = &summer.sets[sample->labels];

        for (size_t k = set->first; k < set->end; k++)
            cost_add(&summer.totals.items[summer.ids.items[k]].cost, sample->cost);
    }
    for (size_t i = 0; report->is_comparison && !report->snapshots && i < summer.totals.count;
         i++) {
        struct tag_total *total = &summer.totals.items[i];

        total->is_unpaired =
            is_id_label(total->key) && !(total->cost.base && cost_now(total->cost));
    }
    ARRAY_SORT(summer.totals, compare_totals, NULL);
    key_table_release(&summer.index);
    free(summer.ids.items);
    free(summer.sets);
    return summer.totals;
}
