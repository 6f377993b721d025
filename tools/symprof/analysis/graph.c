#include "analysis/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/thinning.h"

enum { DEFAULT_NODE_COUNT = 80 };

static int compare_edges(const void *left, const void *right, void *context)
{
    const struct edge *a = left, *b = right;
    const struct node *nodes = context;
    int order = COMPARE(llabs(b->cost.value), llabs(a->cost.value));

    if (!order)
        order = strcmp(nodes[a->caller].name, nodes[b->caller].name);
    return order ? order : strcmp(nodes[a->callee].name, nodes[b->callee].name);
}

struct edge_collector {
    struct graph *graph;
    struct key_table pairs; /* numbered as the edges are */
    ARRAY(size_t) last_sample;
};

static void add_edge(struct edge_collector *collector, struct edge edge, size_t sample)
{
    uint32_t pair[] = {edge.caller, edge.callee};
    uint32_t id = key_table_add(&collector->pairs, pair, sizeof(pair), NULL);

    if (id >= collector->last_sample.count) {
        ARRAY_PUSH(collector->graph->edges, edge);
        ARRAY_PUSH(collector->last_sample, sample);
        return;
    }

    struct edge *known = &collector->graph->edges.items[id];
    if (collector->last_sample.items[id] != sample)
        cost_add(&known->cost, edge.cost);
    collector->last_sample.items[id] = sample;
    known->is_inlined &= edge.is_inlined;
    known->is_residual |= edge.is_residual;
}

static void collect_edges(struct graph *graph, const struct report *report)
{
    struct edge_collector collector = {.graph = graph};
    bool *is_kept = xcalloc(report->nodes.count, sizeof(*is_kept));

    for (size_t i = 0; i < graph->nodes.count; i++)
        is_kept[graph->nodes.items[i]] = true;
    graph->edges.count = 0;
    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        struct edge edge = {.caller = NO_ID, .cost = sample->cost};

        for (size_t depth = sample->depth; depth-- > 0;) {
            const struct frame *frame = &report->frames.items[sample->frames[depth]];

            if (!is_kept[frame->node]) {
                edge.is_residual = true;
                continue;
            }
            edge.callee = frame->node;
            edge.is_inlined = frame->is_inlined && !edge.is_residual;
            if (edge.caller != NO_ID && edge.caller != edge.callee)
                add_edge(&collector, edge, i);
            edge.caller = edge.callee;
            edge.is_residual = false;
        }
    }
    ARRAY_SORT(graph->edges, compare_edges, report->nodes.items);
    key_table_release(&collector.pairs);
    free(collector.last_sample.items);
    free(is_kept);
}

/* How the cost that enters or leaves a node is split. */
struct spread {
    double sum, weighted_logs;
    bool has_edges;
};

static void spread_add(struct spread *spread, int64_t value, bool is_edge)
{
    double weight = fabs((double)value);

    spread->sum += weight;
    spread->weighted_logs += weight > 0 ? weight * log2(weight) : 0;
    spread->has_edges |= is_edge;
}

/* The entropy of the split. A root or a leaf counts as one bit. */
static double spread_bits(const struct spread *spread)
{
    if (!spread->has_edges)
        return 1;
    return spread->sum > 0 ? log2(spread->sum) - spread->weighted_logs / spread->sum : 0;
}

static int compare_scores(const void *left, const void *right, void *context)
{
    const double *scores = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return scores[a] != scores[b] ? COMPARE(scores[b], scores[a]) : COMPARE(a, b);
}

/* Puts first the nodes that do work themselves, or where paths fork or join. A link in a plain
 * chain of calls says little, however heavy. */
static void rank_by_interest(struct graph *graph, const struct report *report)
{
    struct spread *in = xcalloc(report->nodes.count, sizeof(*in));
    struct spread *out = xcalloc(report->nodes.count, sizeof(*out));
    double *scores = xcalloc(report->nodes.count, sizeof(*scores));

    collect_edges(graph, report);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct edge *edge = &graph->edges.items[i];

        spread_add(&out[edge->caller], edge->cost.value, true);
        spread_add(&in[edge->callee], edge->cost.value, true);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        uint32_t id = graph->nodes.items[i];
        const struct node *node = &report->nodes.items[id];

        spread_add(&out[id], node->flat.value, false);
        scores[id] =
            (spread_bits(&in[id]) + spread_bits(&out[id])) * fabs((double)node->cum.value) +
            fabs((double)node->flat.value);
        /* The landmark that readers look for. */
        if (strcmp(node->name, "main") == 0)
            scores[id] += fabs((double)node->cum.value);
    }
    ARRAY_SORT(graph->nodes, compare_scores, scores);
    free(in);
    free(out);
    free(scores);
}

static size_t node_limit(const struct analysis_options *options, enum graph_style style)
{
    if (!options->trim || !options->node_count || style == GRAPH_WHOLE)
        return SIZE_MAX;
    if (options->node_count > 0)
        return (size_t)options->node_count;
    return style == GRAPH_TABLE ? SIZE_MAX : DEFAULT_NODE_COUNT;
}

/* Or a limit on the number of nodes would keep noise and cut true changes. */
static void put_noise_last(struct graph *graph, const struct report *report, enum graph_style style)
{
    ARRAY(uint32_t) doubtful = {0};
    size_t kept = 0;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &report->nodes.items[graph->nodes.items[i]];

        if (style == GRAPH_PICTURE
                ? has_changed(report, node)
                : is_significant(&report->noise,
                                 report->options->sort_by_cum ? node->cum : node->flat))
            graph->nodes.items[kept++] = graph->nodes.items[i];
        else
            ARRAY_PUSH(doubtful, graph->nodes.items[i]);
    }
    for (size_t i = 0; i < doubtful.count; i++)
        graph->nodes.items[kept++] = doubtful.items[i];
    free(doubtful.items);
}

static void choose_nodes(struct graph *graph, const struct report *report, enum graph_style style)
{
    size_t limit = node_limit(report->options, style);

    for (uint32_t id = 0; id < report->nodes.count; id++) {
        const struct node *node = &report->nodes.items[id];
        /* In a comparison a change can cancel out of cum and still show in flat. */
        int64_t flat = llabs(node->flat.value), cum = llabs(node->cum.value);

        if (flat < graph->node_cutoff && cum < graph->node_cutoff)
            graph->nodes_below_cutoff++;
        else if (flat || cum || style == GRAPH_WHOLE)
            ARRAY_PUSH(graph->nodes, id);
    }
    graph->nodes_above_cutoff = graph->nodes.count;
    if (style == GRAPH_PICTURE && graph->nodes.count > limit) {
        rank_by_interest(graph, report);
        if (doubts_changes(report))
            put_noise_last(graph, report, style);
        graph->nodes.count = limit;
    }
    report_sort_nodes(report, graph->nodes.items, graph->nodes.count,
                      report->options->sort_by_cum || style == GRAPH_PICTURE);
    if (doubts_changes(report) && (style == GRAPH_TABLE || style == GRAPH_TREE))
        put_noise_last(graph, report, style);
    if (graph->nodes.count > limit)
        graph->nodes.count = limit;
}

void graph_build(struct graph *graph, const struct report *report, enum graph_style style)
{
    *graph = (struct graph){0};
    if (style != GRAPH_WHOLE) {
        graph->node_cutoff = report_cutoff(report, report->options->node_fraction);
        graph->edge_cutoff = report_cutoff(report, report->options->edge_fraction);
    }
    choose_nodes(graph, report, style);
    if (style == GRAPH_TABLE)
        return;

    collect_edges(graph, report);
    if (style == GRAPH_PICTURE) {
        graph->edges_dropped = thin_edges(&graph->edges, graph->edge_cutoff, report->nodes.count);
        return;
    }
    while (graph->edges.count &&
           llabs(graph->edges.items[graph->edges.count - 1].cost.value) < graph->edge_cutoff) {
        graph->edges.count--;
        graph->edges_dropped++;
    }
}

void graph_release(struct graph *graph)
{
    free(graph->nodes.items);
    free(graph->edges.items);
}
