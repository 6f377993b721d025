#include "analysis/thinning.h"

#include <stdlib.h>

struct thinner {
    const edge_list *edges;
    int64_t cutoff;
    bool *is_kept;         /* for each edge */
    uint32_t *next_out;    /* for each edge, the next from the same caller */
    uint32_t *first_out;   /* for each node */
    uint32_t *visited_for; /* for each node, the last edge, plus one, whose search came by */
    uint32_t *queue;
};

static uint32_t component_of(uint32_t *parents, uint32_t node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* Heavy edges stay, and each node's heaviest way in; then whatever joins the remaining pieces. */
static void keep_heavy_and_connecting(const struct thinner *thinner, size_t node_count)
{
    const edge_list *edges = thinner->edges;
    uint32_t *parents = xcalloc(node_count, sizeof(*parents));
    bool *has_caller = xcalloc(node_count, sizeof(*has_caller));

    for (uint32_t node = 0; node < node_count; node++)
        parents[node] = node;
    for (int joining = 0; joining <= 1; joining++) {
        for (size_t i = 0; i < edges->count; i++) {
            const struct edge *edge = &edges->items[i];
            uint32_t from = component_of(parents, edge->caller),
                     to = component_of(parents, edge->callee);

            if (joining ? from != to
                        : !has_caller[edge->callee] || llabs(edge->cost.value) >= thinner->cutoff) {
                thinner->is_kept[i] = has_caller[edge->callee] = true;
                parents[from] = to;
            }
        }
    }
    free(parents);
    free(has_caller);
}

/* Whether other edges, none of them lighter, lead from this one's caller to its callee. */
static bool has_detour(const struct thinner *thinner, uint32_t id)
{
    const struct edge *edges = thinner->edges->items;
    size_t queued = 0;

    thinner->queue[queued++] = edges[id].caller;
    thinner->visited_for[edges[id].caller] = id + 1;
    for (size_t at = 0; at < queued; at++) {
        for (uint32_t e = thinner->first_out[thinner->queue[at]]; e < id;
             e = thinner->next_out[e]) {
            uint32_t callee = edges[e].callee;

            if (!thinner->is_kept[e] || thinner->visited_for[callee] == id + 1)
                continue;
            if (callee == edges[id].callee)
                return true;
            thinner->visited_for[callee] = id + 1;
            thinner->queue[queued++] = callee;
        }
    }
    return false;
}

size_t thin_edges(edge_list *edges, int64_t cutoff, size_t node_count)
{
    struct thinner thinner = {
        .edges = edges,
        .cutoff = cutoff,
        .is_kept = xcalloc(edges->count, sizeof(bool)),
        .next_out = xcalloc(edges->count, sizeof(uint32_t)),
        .first_out = xcalloc(node_count, sizeof(uint32_t)),
        .visited_for = xcalloc(node_count, sizeof(uint32_t)),
        .queue = xcalloc(node_count, sizeof(uint32_t)),
    };
    size_t kept = 0, dropped = 0;

    for (size_t node = 0; node < node_count; node++)
        thinner.first_out[node] = NO_ID;
    for (uint32_t i = (uint32_t)edges->count; i-- > 0;) {
        thinner.next_out[i] = thinner.first_out[edges->items[i].caller];
        thinner.first_out[edges->items[i].caller] = i;
    }

    keep_heavy_and_connecting(&thinner, node_count);
    for (uint32_t i = 0; i < edges->count; i++) {
        dropped += !thinner.is_kept[i];
        if (thinner.is_kept[i] && edges->items[i].is_residual && has_detour(&thinner, i))
            thinner.is_kept[i] = false;
    }
    for (size_t i = 0; i < edges->count; i++)
        if (thinner.is_kept[i])
            edges->items[kept++] = edges->items[i];
    edges->count = kept;

    free(thinner.is_kept);
    free(thinner.next_out);
    free(thinner.first_out);
    free(thinner.visited_for);
    free(thinner.queue);
    return dropped;
}
