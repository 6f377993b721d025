/* Stacks merged from the root, as a flame graph draws them. */
#ifndef SYMPROF_VIEWS_FLAME_BOXES_H
#define SYMPROF_VIEWS_FLAME_BOXES_H

#include "views/frame_style.h"

struct flame_box {
    const char *name;
    uint32_t node; /* NO_ID for a box that is no function */
    enum frame_kind kind;
    bool is_inlined; /* in every sample */
    uint32_t parent; /* of use only while the tree is built */
    uint32_t depth;
    struct cost cost;
    int64_t start; /* the weight that lies to its left */
};

typedef ARRAY(struct flame_box) flame_boxes;

/* The root comes first, each box before its callees, and those heaviest first. The caller frees
 * the items. */
flame_boxes build_flame_boxes(const struct report *report);

#endif
