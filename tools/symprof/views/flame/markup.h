/* The SVG flame graph's text, which lies on a grid of rows and is in a font of fixed width. */
#ifndef SYMPROF_VIEWS_FLAME_MARKUP_H
#define SYMPROF_VIEWS_FLAME_MARKUP_H

#include <stdio.h>

/* In pixels. The script lays the picture out again for the window's own width. */
enum { IMAGE_WIDTH = 1200, MARGIN = 10, GRAPH_WIDTH = IMAGE_WIDTH - 2 * MARGIN };
enum { ROW_HEIGHT = 16, BASELINE = 12, PADDING = 3, FONT_SIZE = 11 };
#define CHARACTER_WIDTH 6.63

/* Both take untrusted text, and cut it at `limit` characters. */
void put_xml(FILE *out, const char *text, size_t limit);
void put_line(FILE *out, const char *attributes, double x, int row, const char *text, size_t limit);

#endif
