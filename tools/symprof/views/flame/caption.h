/* What stands above the SVG flame graph: the title, the headline, the header and the legend. */
#ifndef SYMPROF_VIEWS_FLAME_CAPTION_H
#define SYMPROF_VIEWS_FLAME_CAPTION_H

#include <stdio.h>

#include "views/flame/boxes.h"

/* Items follow each other like the words of a paragraph. */
struct caption_item {
    const char *text, *style;
    int font_size;
    bool begins_row, has_swatch;
    unsigned colour; /* of the swatch */
    double x;
    int row;
};

struct caption {
    ARRAY(struct caption_item) items; /* the owner frees them */
    int rows;
};

struct caption build_caption(const struct report *report, const struct view_options *options,
                             const flame_boxes *boxes, const struct module_ranking *modules);
void put_caption(const struct caption *caption, FILE *out);

#endif
