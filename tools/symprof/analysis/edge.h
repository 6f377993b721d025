/* One call in a call graph. */
#ifndef SYMPROF_ANALYSIS_EDGE_H
#define SYMPROF_ANALYSIS_EDGE_H

#include "analysis/report.h"

struct edge {
    uint32_t caller, callee; /* node ids, never equal */
    struct cost cost;        /* counts once in a sample */
    bool is_inlined;         /* in every sample */
    bool is_residual;        /* in some sample, trimmed nodes lie between */
};

typedef ARRAY(struct edge) edge_list;

#endif
