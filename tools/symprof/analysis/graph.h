/* The call graph of a report, trimmed to what is worth showing. */
#ifndef SYMPROF_ANALYSIS_GRAPH_H
#define SYMPROF_ANALYSIS_GRAPH_H

#include "analysis/edge.h"

struct graph {
    ARRAY(uint32_t) nodes; /* in the order to show them */
    edge_list edges;       /* heaviest first */

    int64_t node_cutoff, edge_cutoff;
    size_t nodes_below_cutoff, nodes_above_cutoff, edges_dropped;
};

enum graph_style {
    GRAPH_TABLE,   /* nodes alone */
    GRAPH_TREE,    /* 80 nodes by default, with their edges */
    GRAPH_PICTURE, /* the 80 that tell most, connected by as few light edges as will do */
    GRAPH_WHOLE,   /* every node and edge */
};

void graph_build(struct graph *graph, const struct report *report, enum graph_style style);
void graph_release(struct graph *graph);

#endif
