/* --flame: a flame graph as one SVG file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/assets.h"
#include "views/flame/colour.h"
#include "views/palette.h"
#include "views/views.h"

/* In pixels. */
enum { IMAGE_WIDTH = 1200, MARGIN = 10, GRAPH_WIDTH = IMAGE_WIDTH - 2 * MARGIN };
enum { ROW_HEIGHT = 16, BASELINE = 12, PADDING = 3, SWATCH = 10 };
#define CHARACTER_WIDTH 6.63
#define NARROWEST_BOX 0.2

enum { MODULES_IN_LEGEND = 6, LEGEND_NAME_LENGTH = 20, TITLE_LENGTH = 60, SHORTEST_LABEL = 3 };

struct drawing {
    const struct report *report;
    FILE *out;
    flame_boxes boxes;
    struct module_ranking modules;
    double scale; /* pixels for each unit of weight */
    double legend_x;
};

static void put_xml(FILE *out, const char *text, size_t limit)
{
    for (text = printable_within(text, limit); *text; text++) {
        if (strchr("<>&\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

/* Without the scopes, path or stripped module, which neighbours tend to share. */
static const char *own_name(const char *name)
{
    const char *own = name, *offset = strstr(name, "+0x");
    int nesting = 0;

    if (offset)
        return offset;
    for (const char *c = name; *c && (nesting || *c != ' '); c++) {
        if (strchr("<([{", *c))
            nesting++;
        else if (strchr(">)]}", *c))
            nesting -= nesting > 0;
        else if (!nesting && c[1] && (*c == '/' || (*c == ':' && c > name && c[-1] == ':')))
            own = c + 1;
    }
    return own;
}

static void put_line(FILE *out, const char *attributes, double x, int row, const char *text,
                     size_t limit)
{
    fprintf(out, "<text %s x=\"%.1f\" y=\"%d\">", attributes, x, row * ROW_HEIGHT + BASELINE);
    put_xml(out, text, limit);
    fputs("</text>\n", out);
}

/* Returns how many rows the header's lines take, side by side. With no `out` it only counts. */
static int put_header(const struct report *report, FILE *out, int first_row)
{
    const size_t row_length = (size_t)(GRAPH_WIDTH / CHARACTER_WIDTH), gap = 3;
    size_t column = 0;
    int rows = 1;

    for (size_t i = 0; i < report->header.count; i++) {
        size_t length = printable_length(report->header.items[i]);

        if (column && column + length > row_length) {
            column = 0;
            rows++;
        }
        if (out)
            put_line(out, "class=\"faint\"", MARGIN + (double)column * CHARACTER_WIDTH,
                     first_row + rows - 1, report->header.items[i], row_length);
        column += length + gap;
    }
    return rows;
}

static void put_legend_entry(struct drawing *drawing, int row, unsigned colour, const char *name)
{
    size_t length = printable_length(name);

    fprintf(drawing->out, "<rect x=\"%.1f\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>",
            drawing->legend_x, row * ROW_HEIGHT + PADDING, SWATCH, SWATCH, colour);
    put_line(drawing->out, "", drawing->legend_x + SWATCH + PADDING, row, name, LEGEND_NAME_LENGTH);
    length = length < LEGEND_NAME_LENGTH ? length : LEGEND_NAME_LENGTH;
    drawing->legend_x += SWATCH + (double)(length + 2) * CHARACTER_WIDTH;
}

static void put_comparison_legend(struct drawing *drawing, int row)
{
    put_legend_entry(drawing, row, change_colour(&(struct noise){0}, (struct cost){.value = 1}),
                     "more than the base");
    put_legend_entry(drawing, row,
                     change_colour(&(struct noise){0}, (struct cost){.value = -1, .base = 1}),
                     "less");
    put_legend_entry(drawing, row, change_colour(&(struct noise){0}, (struct cost){.base = 1}),
                     "within the error");
    put_line(drawing->out, "class=\"faint\"", drawing->legend_x, row,
             "Widths add both profiles, so code that has gone still shows.", SIZE_MAX);
}

static uint32_t module_rank(const struct drawing *drawing, const struct flame_box *box)
{
    return box->node == NO_ID ? NO_ID : drawing->modules.node_ranks[box->node];
}

static void put_legend(struct drawing *drawing, int row)
{
    static const char *const kind_names[KIND_GROUP + 1] = {
        [KIND_JIT] = "JIT", [KIND_KERNEL] = "kernel", [KIND_BLOCKED] = "blocked"};
    bool has_kind[COUNT_OF(kind_names)] = {0}, has_module[MODULES_IN_LEGEND] = {0};
    bool has_inlined = false;

    for (size_t i = 0; i < drawing->boxes.count; i++) {
        const struct flame_box *box = &drawing->boxes.items[i];

        has_kind[box->kind] = true;
        has_inlined |= box->is_inlined;
        if (box->kind == KIND_NATIVE && module_rank(drawing, box) < MODULES_IN_LEGEND)
            has_module[module_rank(drawing, box)] = true;
    }
    for (uint32_t rank = 0; rank < MODULES_IN_LEGEND; rank++)
        if (has_module[rank])
            put_legend_entry(drawing, row, kind_colour(KIND_NATIVE, rank, palette.legend),
                             drawing->modules.names.items[rank]);
    if (has_inlined)
        put_legend_entry(drawing, row, kind_colour(KIND_NATIVE, 0, palette.inlined_legend),
                         "inlined");
    for (enum frame_kind kind = 0; kind < COUNT_OF(kind_names); kind++)
        if (has_kind[kind] && kind_names[kind])
            put_legend_entry(drawing, row, kind_colour(kind, NO_ID, palette.legend),
                             kind_names[kind]);
}

static void put_figures(const struct report *report, FILE *out, struct cost cost)
{
    const char *unit = report->type.unit;
    const char *sign = cost.value < 0 ? "-" : report->is_comparison && cost.value ? "+" : "";

    fprintf(out, " (%s", sign);
    put_xml(out, format_quantity(llabs(cost.value), unit).text, SIZE_MAX);
    if (report->is_comparison) {
        fputs(" ± ", out);
        put_xml(out, format_quantity(cost_error(&report->noise, cost), unit).text, SIZE_MAX);
        fputs(" from ", out);
        put_xml(out, format_quantity(cost.base, unit).text, SIZE_MAX);
    }
    fprintf(out, ", %s%s)", sign, format_percent(cost.value, report->total).text);
}

static double box_width(const struct drawing *drawing, const struct flame_box *box)
{
    return box->depth ? (double)cost_weight(box->cost) * drawing->scale : GRAPH_WIDTH;
}

static void put_box(const struct drawing *drawing, const struct flame_box *box, int row)
{
    FILE *out = drawing->out;
    double x = MARGIN + (double)box->start * drawing->scale, width = box_width(drawing, box);
    size_t fitting = width > 2 * PADDING ? (size_t)((width - 2 * PADDING) / CHARACTER_WIDTH) : 0;
    const char *own = own_name(box->name);
    const char *label = printable_length(box->name) <= fitting ? box->name : own;

    fprintf(out, "<g%s data-span=\"%" PRId64 " %" PRId64,
            box->is_inlined ? " class=\"inlined\"" : "", box->start, cost_weight(box->cost));
    if (own != box->name) {
        fputs("\" data-short=\"", out);
        put_xml(out, own, SIZE_MAX);
    }
    fputs("\"><title>", out);
    put_xml(out, box->name, SIZE_MAX);
    put_figures(drawing->report, out, box->cost);
    fprintf(out, "</title><rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"#%06x\"/>",
            x, row * ROW_HEIGHT, width, ROW_HEIGHT,
            drawing->report->is_comparison ? change_colour(&drawing->report->noise, box->cost)
                                           : box_colour(box, module_rank(drawing, box)));
    put_line(out, "", x + PADDING, row, fitting < SHORTEST_LABEL ? "" : label, fitting);
    fputs("</g>", out);
}

/* Merges the narrow box at `*next` with its later siblings, which are narrower still, and steps
 * over all that they call. Left out, they would pass for their caller's own time. */
static struct flame_box gather_crowd(const flame_boxes *boxes, size_t *next)
{
    const struct flame_box *first = &boxes->items[*next];
    struct flame_box crowd = {
        .node = NO_ID, .kind = KIND_PSEUDO, .depth = first->depth, .start = first->start};
    size_t count = 0;

    for (; *next < boxes->count && boxes->items[*next].depth >= crowd.depth; ++*next) {
        if (boxes->items[*next].depth == crowd.depth) {
            cost_add(&crowd.cost, boxes->items[*next].cost);
            count++;
        }
    }
    crowd.name = intern_format("[%zu narrow frames]", count);
    return crowd;
}

/* Returns the greatest depth that is left. */
static uint32_t merge_narrow_boxes(struct drawing *drawing)
{
    flame_boxes *boxes = &drawing->boxes;
    uint32_t depth = 0;
    size_t kept = 0;

    for (size_t next = 0; next < boxes->count;) {
        struct flame_box box = box_width(drawing, &boxes->items[next]) < NARROWEST_BOX
                                   ? gather_crowd(boxes, &next)
                                   : boxes->items[next++];

        if (box_width(drawing, &box) >= NARROWEST_BOX) {
            depth = box.depth > depth ? box.depth : depth;
            boxes->items[kept++] = box;
        }
    }
    boxes->count = kept;
    return depth;
}

static void put_opening(const char *title, FILE *out, int rows)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n<style><![CDATA[\n",
            IMAGE_WIDTH, rows * ROW_HEIGHT, IMAGE_WIDTH, rows * ROW_HEIGHT);
    put_style_sheet(out, flame_svg_style);
    fputs("]]></style>\n<rect width=\"100%\" height=\"100%\" fill=\"" PAPER_COLOUR "\"/>\n", out);
    put_line(out, "class=\"title\" dy=\"-4\"", MARGIN, 1, title, TITLE_LENGTH);
}

/* They stay hidden where the script does not run, as in an <img>. */
static void put_controls(FILE *out, int row)
{
    const double right = IMAGE_WIDTH - MARGIN - 6 * CHARACTER_WIDTH;

    fputs("<g id=\"controls\" display=\"none\">\n", out);
    put_line(out, "id=\"pointed\"", MARGIN, row + 1, "Click a box to zoom.", SIZE_MAX);
    put_line(out, "id=\"matched\" text-anchor=\"end\"", right - 10 * CHARACTER_WIDTH, row, "", 0);
    put_line(out, "id=\"search\" class=\"control\"", right - 8 * CHARACTER_WIDTH, row, "Search",
             SIZE_MAX);
    put_line(out, "id=\"reset\" class=\"control\"", right, row, "Reset", SIZE_MAX);
    fputs("</g>\n", out);
}

int view_flame(const struct report *report, const struct view_options *options, FILE *out)
{
    struct drawing drawing = {report, out, build_flame_boxes(report), .legend_x = MARGIN};
    double whole = (double)cost_weight(drawing.boxes.items[0].cost);
    double whole_percent =
        report->is_comparison || !report->total ? 100 : 100 * whole / (double)report->total;
    size_t all_boxes = drawing.boxes.count;

    drawing.scale = whole > 0 ? GRAPH_WIDTH / whole : 0;
    rank_modules(&drawing.modules, report);

    /* From the top: the title, the header, the legend, the graph and the controls. */
    const int header_row = 2, legend_row = header_row + put_header(report, NULL, header_row);
    const int root_row = legend_row + 2 + (int)merge_narrow_boxes(&drawing);

    put_opening(report_title(report, options), out, root_row + 4);
    put_header(report, out, header_row);
    (report->is_comparison ? put_comparison_legend : put_legend)(&drawing, legend_row);
    fprintf(out,
            "<g id=\"frames\" data-left=\"%d\" data-width=\"%d\" data-padding=\"%d\" "
            "data-character-width=\"%g\" data-whole-percent=\"%g\" data-complete=\"%d\">\n",
            MARGIN, GRAPH_WIDTH, PADDING, CHARACTER_WIDTH, whole_percent,
            drawing.boxes.count == all_boxes);
    for (size_t i = 0; i < drawing.boxes.count; i++)
        put_box(&drawing, &drawing.boxes.items[i], root_row - (int)drawing.boxes.items[i].depth);
    fputs("</g>\n", out);
    put_controls(out, root_row + 1);
    fprintf(out, "<script><![CDATA[\n{\n%s}\n]]></script>\n</svg>\n", flame_svg_script);

    module_ranking_release(&drawing.modules);
    free(drawing.boxes.items);
    return STATUS_OK;
}
