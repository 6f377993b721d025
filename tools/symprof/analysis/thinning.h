/* Chooses the edges of a picture. */
#ifndef SYMPROF_ANALYSIS_THINNING_H
#define SYMPROF_ANALYSIS_THINNING_H

#include "analysis/edge.h"

/* Drops light and redundant edges, but never so that the graph falls apart. `edges` come heaviest
 * first. Returns how many were dropped for being lighter than `cutoff`. */
size_t thin_edges(edge_list *edges, int64_t cutoff, size_t node_count);

#endif
