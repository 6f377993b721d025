/* Turns sites into a report's frames and nodes, at the granularity asked for. */
#ifndef SYMPROF_ANALYSIS_NODES_H
#define SYMPROF_ANALYSIS_NODES_H

#include "analysis/report.h"
#include "analysis/sites.h"

struct node_maker {
    struct report *report;
    const struct sites *sites;
    uint32_t *frames;       /* for each site, its frame's id plus one */
    struct key_table names; /* numbered as the nodes are */
};

void node_maker_init(struct node_maker *maker, struct report *report, const struct sites *sites);

/* Replaces site ids with frame ids, leaving out the frames that the granularity does not show. */
void node_maker_convert(struct node_maker *maker, site_stack *stack);

void node_maker_release(struct node_maker *maker);

/* Adds the report's samples up into its nodes' costs. */
void sum_node_costs(struct report *report);

#endif
