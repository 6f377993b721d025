#include "views/frame_style.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/programs.h"
#include "format/metadata.h"
#include "util/text.h"

enum frame_kind node_kind(const struct node *node)
{
    if (node->is_pseudo)
        return strcmp(node->name, FRAME_IN_KERNEL) == 0 ? KIND_KERNEL : KIND_PSEUDO;
    /* Folded stacks and perf's profiles have marks of their own. */
    if (node->is_jit || ends_with(node->name, "_[j]"))
        return KIND_JIT;
    if (starts_with(node->module, KERNEL_PATH_PREFIX) || ends_with(node->name, KERNEL_SUFFIX))
        return KIND_KERNEL;
    return KIND_NATIVE;
}

static int costliest_first(const void *a, const void *b, void *costs)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int order = COMPARE(((const int64_t *)costs)[second], ((const int64_t *)costs)[first]);

    return order ? order : COMPARE(first, second);
}

void rank_modules(struct module_ranking *ranking, const struct report *report)
{
    size_t node_count = report->nodes.count;
    uint32_t *modules = xcalloc(node_count, sizeof(*modules));
    int64_t *costs = xcalloc(node_count, sizeof(*costs));
    struct key_table names = {0};

    for (size_t i = 0; i < node_count; i++) {
        const struct node *node = &report->nodes.items[i];
        const char *name = base_name(node->module);

        modules[i] = *name ? key_table_add(&names, name, strlen(name), NULL) : NO_ID;
        if (*name && node_kind(node) == KIND_NATIVE)
            costs[modules[i]] += cost_weight(node->flat);
    }

    size_t count = key_table_count(&names);
    uint32_t *order = xcalloc(count, sizeof(*order));
    uint32_t *ranks = xcalloc(count, sizeof(*ranks));

    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_items(order, count, sizeof(*order), costliest_first, costs);
    *ranking = (struct module_ranking){.node_ranks = modules};
    for (uint32_t rank = 0; rank < count; rank++) {
        ranks[order[rank]] = rank;
        ARRAY_PUSH(ranking->names, intern(key_table_key(&names, order[rank], NULL)));
    }
    for (size_t i = 0; i < node_count; i++)
        if (modules[i] != NO_ID)
            modules[i] = ranks[modules[i]];
    free(ranks);
    free(order);
    free(costs);
    key_table_release(&names);
}

void module_ranking_release(struct module_ranking *ranking)
{
    free(ranking->names.items);
    free(ranking->node_ranks);
}

struct cost drawn_cost(const struct report_sample *sample)
{
    struct cost cost = sample->cost;

    cost.base = cost.value < 0 ? -cost.value : 0;
    return cost;
}

const char *report_title(const struct report *report, const struct view_options *options)
{
    const struct profile *profile = report->profile;
    program_list programs = list_programs(report, false);
    const char *busiest = programs.count ? programs.items[0].name : NULL;

    free(programs.items);
    if (busiest)
        return busiest;
    for (size_t i = 0; i < profile->mappings.count; i++)
        if (profile->mappings.items[i].is_main && *profile->mappings.items[i].path)
            return base_name(profile->mappings.items[i].path);
    return options->fallback_title;
}
