#include "analysis/net_changes.h"

#include <stdlib.h>

#include "profile/counterparts.h"

struct net_changes {
    uint32_t *groups; /* for each sample that counts */
    int64_t *changes; /* for each group of equal stacks */
    size_t count;
};

/* `fates` may be NULL. */
static struct net_changes find_changes(const struct weighing *weighing, const struct sites *sites,
                                       const uint8_t *fates, bool by_line)
{
    const struct profile *profile = weighing->report->profile;
    struct net_changes net = {xcalloc(profile->samples.count, sizeof(*net.groups)),
                              xcalloc(profile->samples.count, sizeof(*net.changes)), 0};
    sample_order order = order_samples(weighing);
    struct key_table distinct = {0};
    ARRAY(uint64_t) key = {0};
    site_stack stack = {0};

    for (size_t next = 0; next < order.count; next++) {
        uint32_t i = order.items[next];

        if (fates && fates[compared_labels(profile, &profile->samples.items[i])])
            continue;
        sites_expand(sites, profile, profile->samples.items[i].stack, &stack);
        key.count = 0;
        for (size_t k = 0; k < stack.count; k++) {
            const struct site *site = &sites->all.items[stack.items[k]];

            ARRAY_PUSH(key, (uintptr_t)site->name);
            if (by_line)
                ARRAY_PUSH(key, site->match == LINE_MATCHED ? (uint64_t)site->line : 0);
        }
        net.groups[i] = key_table_add(&distinct, key.items, key.count * sizeof(*key.items), NULL);
        net.changes[net.groups[i]] += weigh_sample(weighing, i).value;
    }
    net.count = key_table_count(&distinct);
    key_table_release(&distinct);
    free(key.items);
    free(stack.items);
    free(order.items);
    return net;
}

int64_t sum_of_changes(const struct weighing *weighing, const struct sites *sites)
{
    struct net_changes net = find_changes(weighing, sites, NULL, false);
    int64_t sum = 0;

    for (size_t i = 0; i < net.count; i++)
        sum += llabs(net.changes[i]);
    free(net.groups);
    free(net.changes);
    return sum;
}

bool *find_shrunken(const struct weighing *weighing, const struct sites *sites,
                    const uint8_t *fates)
{
    const struct analysis_options *options = weighing->report->options;
    size_t count = weighing->report->profile->samples.count;
    bool shows_lines = options->granularity == BY_LINE || options->granularity == BY_ADDRESS ||
                       options->lists_leaks;
    struct net_changes net = find_changes(weighing, sites, fates, shows_lines);
    bool *has_shrunk = xcalloc(count, sizeof(*has_shrunk));

    for (size_t i = 0; i < count; i++)
        has_shrunk[i] = net.changes[net.groups[i]] < 0;
    free(net.groups);
    free(net.changes);
    return has_shrunk;
}
