/* --tree and --peek: each node between its callers and its callees. */
#include <stdlib.h>

#include "analysis/figures.h"
#include "analysis/frame_match.h"
#include "util/escape.h"
#include "views/header_and_notes.h"
#include "views/text/columns.h"
#include "views/text/view_pattern.h"
#include "views/views.h"

#define RULE "----------------------------------------------------------+-------------\n"

/* For each node, a list of its edges in one direction, heaviest first. */
struct edge_lists {
    uint32_t *first, *next;
    bool of_callers;
};

static struct edge_lists list_edges(const struct report *report, const struct graph *graph,
                                    bool of_callers)
{
    struct edge_lists lists = {xcalloc(report->nodes.count, sizeof(uint32_t)),
                               xcalloc(graph->edges.count, sizeof(uint32_t)), of_callers};

    for (size_t i = 0; i < report->nodes.count; i++)
        lists.first[i] = NO_ID;
    for (uint32_t i = (uint32_t)graph->edges.count; i-- > 0;) {
        uint32_t node = of_callers ? graph->edges.items[i].callee : graph->edges.items[i].caller;

        lists.next[i] = lists.first[node];
        lists.first[node] = i;
    }
    return lists;
}

static void print_edges(const struct report *report, const struct graph *graph,
                        const struct edge_lists *lists, uint32_t node, FILE *out)
{
    for (uint32_t i = lists->first[node]; i != NO_ID; i = lists->next[i]) {
        const struct edge *edge = &graph->edges.items[i];

        fprintf(
            out, "%50s %6s |   ", format_cost(report, edge->cost).text,
            format_percent(edge->cost.value, cost_reference(report->nodes.items[node].cum)).text);
        put_text(out, report->nodes.items[lists->of_callers ? edge->caller : edge->callee].name);
        fputs(edge->is_inlined ? " (inline)\n" : edge->is_residual ? " (indirect)\n" : "\n", out);
    }
}

static void print_tree(const struct report *report, const struct graph *graph, FILE *out)
{
    struct edge_lists callers = list_edges(report, graph, true),
                      callees = list_edges(report, graph, false);
    int64_t sum = 0;

    print_graph_header(report, graph, out);
    fputs(RULE "      flat  flat%   sum%        cum   cum%   calls calls% + context\n" RULE, out);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        uint32_t node = graph->nodes.items[i];

        print_edges(report, graph, &callers, node, out);
        print_columns(report, &report->nodes.items[node], &sum, out);
        fprintf(out, "%18s", "| ");
        print_node_name(&report->nodes.items[node], out);
        print_edges(report, graph, &callees, node, out);
        fputs(RULE, out);
    }
    free(callers.first);
    free(callers.next);
    free(callees.first);
    free(callees.next);
}

int view_tree(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct graph graph;

    graph_build(&graph, report, GRAPH_TREE);
    print_tree(report, &graph, out);
    graph_release(&graph);
    return STATUS_OK;
}

int view_peek(const struct report *report, const struct view_options *options, FILE *out)
{
    struct graph graph;
    struct pattern *pattern = pattern_compile("peek", options->pattern);
    size_t kept = 0;

    graph_build(&graph, report, GRAPH_WHOLE);
    for (size_t i = 0; i < graph.nodes.count; i++)
        if (node_matches(&report->nodes.items[graph.nodes.items[i]], pattern))
            graph.nodes.items[kept++] = graph.nodes.items[i];
    graph.nodes.count = graph.nodes_above_cutoff = kept;

    if (kept)
        print_tree(report, &graph, out);
    else
        complain_of_no_match("peek", options->pattern);
    graph_release(&graph);
    pattern_free(pattern);
    return kept ? STATUS_OK : STATUS_USAGE;
}
