/* The inverted tree that leads from some functions, through library frames, to the lines of the
 * user's own code that call them. */
#ifndef SYMPROF_ANALYSIS_CALLER_TREE_H
#define SYMPROF_ANALYSIS_CALLER_TREE_H

#include "analysis/report.h"
#include "util/pattern.h"

struct caller {
    uint32_t parent; /* the function that it calls; NO_ID for one that matched */
    const char *name, *file, *module;
    int64_t line;
    bool is_own;       /* the user's code, where a path ends */
    bool is_unmatched; /* it stands for all of a function's lines that an edit removed or rewrote */
    struct cost cost;
};

struct caller_tree {
    /* A parent precedes its children. */
    ARRAY(struct caller) callers;
    /* The ends of the paths, each line once, with no parent. */
    ARRAY(struct caller) own_lines;
    struct cost total;
};

/* One of the report's frames, with no parent and no cost. */
struct caller caller_of_frame(const struct report *report, uint32_t frame, bool is_own);

/* Equal callers with the same parent get the same number, counting from 0. */
uint32_t number_caller(struct key_table *index, const struct caller *caller);

/* A sample counts once, for its innermost run of matching frames. A heap's stacks lack the
 * allocator, so there a pattern that matches "malloc" stands for every allocation. */
void caller_tree_build(struct caller_tree *tree, const struct report *report,
                       struct pattern *pattern);
void caller_tree_release(struct caller_tree *tree);

#endif
