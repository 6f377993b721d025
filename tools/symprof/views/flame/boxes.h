/* Stacks merged from the root, or from the leaf, as a flame graph draws them. */
#ifndef SYMPROF_VIEWS_FLAME_BOXES_H
#define SYMPROF_VIEWS_FLAME_BOXES_H

#include "views/frame_style.h"

struct flame_box {
    const char *name;
    uint32_t node; /* NO_ID for a box that is no function */
    enum frame_kind kind;
    bool is_inlined; /* in every sample */
    bool is_crowd;   /* it stands for all the narrow boxes on its parent */
    uint32_t parent; /* of use only while the tree is built */
    uint32_t depth;
    struct cost cost;
    int64_t start;      /* the weight that lies to its left */
    string_list hidden; /* the names, each once, of the boxes in or on it that are not drawn */
};

typedef ARRAY(struct flame_box) flame_boxes;

/* The root comes first, each box before those on it, and those heaviest first. None has less than
 * `least_share` of the root's weight. */
flame_boxes build_flame_boxes(const struct report *report, bool is_inverted, double least_share);

void flame_boxes_release(flame_boxes *boxes);

#endif
