#include "analysis/tags.h"

#include <stdlib.h>
#include <string.h>

#include "format/metadata.h"
#include "util/text.h"

const char *namespace_of(const struct profile *profile, uint32_t set, const char *key)
{
    bool is_id = strcmp(key, LABEL_PID) == 0 || strcmp(key, LABEL_TID) == 0;
    const struct label *label = is_id ? profile_find_label(profile, set, NAMESPACE_LABEL) : NULL;

    /* A program may have a label of that name, which says nothing about its processes. */
    return label && profile->has_namespace_labels ? label->text : intern("");
}

static int compare_totals(const void *left, const void *right, void *unused)
{
    const struct tag_total *a = left, *b = right;
    int order = strcmp(a->key, b->key);

    (void)unused;
    if (!order)
        order = COMPARE(llabs(b->cost), llabs(a->cost));
    if (!order)
        order = strverscmp(a->value, b->value);
    return order ? order : strverscmp(a->namespace_label, b->namespace_label);
}

static void add_label(tag_totals *totals, struct key_table *index, struct tag_total own)
{
    const char *key[] = {own.key, own.value, own.namespace_label};
    uint32_t id = key_table_add(index, key, sizeof(key), NULL);

    if (id >= totals->count) {
        ARRAY_PUSH(*totals, own);
        return;
    }

    struct tag_total *known = &totals->items[id];
    if (llabs(own.cost) > llabs(known->cost))
        known->owner = own.owner;
    known->cost += own.cost;
}

tag_totals sum_tags(const struct report *report)
{
    const struct profile *profile = report->profile;
    int64_t *costs = xcalloc(key_table_count(&profile->label_sets), sizeof(*costs));
    struct key_table index = {0};
    tag_totals totals = {0};

    for (size_t i = 0; i < report->samples.count; i++)
        costs[report->samples.items[i].labels] += report->samples.items[i].cost.value;
    for (uint32_t set = 0; set < key_table_count(&profile->label_sets); set++) {
        size_t count;
        const struct label *labels = profile_labels(profile, set, &count);

        for (size_t i = 0; costs[set] && i < count; i++) {
            const struct label *label = &labels[i];

            if (!i || label->key != label[-1].key || label_value(label) != label_value(label - 1))
                add_label(&totals, &index,
                          (struct tag_total){label->key, label_value(label),
                                             profile_owner_of(profile, set, label->key),
                                             namespace_of(profile, set, label->key), costs[set]});
        }
    }
    ARRAY_SORT(totals, compare_totals, NULL);
    key_table_release(&index);
    free(costs);
    return totals;
}
