/* --flame: a flame graph as one SVG file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/figures.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/assets.h"
#include "views/flame/caption.h"
#include "views/flame/colour.h"
#include "views/flame/markup.h"
#include "views/palette.h"
#include "views/views.h"

#define NARROWEST_BOX 0.2 /* pixels */

enum { SHORTEST_LABEL = 3, CONTROL_ROWS = 3 };

struct drawing {
    const struct report *report;
    FILE *out;
    flame_boxes boxes;
    struct module_ranking modules;
    double scale; /* pixels for each unit of weight */
    struct key_table hidden_names;
};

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

static uint32_t module_rank(const struct drawing *drawing, const struct flame_box *box)
{
    return box->node == NO_ID ? NO_ID : drawing->modules.node_ranks[box->node];
}

static void put_figures(const struct report *report, FILE *out, struct cost cost)
{
    const char *unit = report->type.unit;
    const char *sign = cost.value < 0 ? "-" : report->is_comparison && cost.value ? "+" : "";

    fprintf(out, " (%s", sign);
    put_xml(out, format_quantity(llabs(cost.value), unit).text, SIZE_MAX);
    if (has_errors(&report->noise)) {
        fputs(" ± ", out);
        put_xml(out, format_quantity(cost_error(&report->noise, cost), unit).text, SIZE_MAX);
    }
    if (report->is_comparison) {
        fputs(" from ", out);
        put_xml(out, format_quantity(cost.base, unit).text, SIZE_MAX);
    }
    fprintf(out, ", %s%s)", sign, format_percent(cost.value, report->total).text);
}

static double box_width(const struct drawing *drawing, const struct flame_box *box)
{
    return box->depth ? (double)cost_weight(box->cost) * drawing->scale : GRAPH_WIDTH;
}

static void put_hidden(struct drawing *drawing, const string_list *names)
{
    for (size_t i = 0; i < names->count; i++)
        fprintf(
            drawing->out, "%s%" PRIu32, i ? " " : "\" data-hidden=\"",
            key_table_add(&drawing->hidden_names, names->items[i], strlen(names->items[i]), NULL));
}

static void put_box(struct drawing *drawing, const struct flame_box *box, int row)
{
    FILE *out = drawing->out;
    double x = MARGIN + (double)box->start * drawing->scale, width = box_width(drawing, box);
    size_t fitting = width > 2 * PADDING ? (size_t)((width - 2 * PADDING) / CHARACTER_WIDTH) : 0;
    const char *own = own_name(box->name);
    const char *label = printable_length(box->name) <= fitting ? box->name : own;

    fprintf(out, "<g%s data-span=\"%" PRId64 " %" PRId64 " %" PRIu32,
            box->is_inlined ? " class=\"inlined\""
            : box->is_crowd ? " class=\"crowd\""
                            : "",
            box->start, cost_weight(box->cost), box->depth);
    put_hidden(drawing, &box->hidden);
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

/* Without the script, the picture is scaled to whatever holds it. */
static void put_opening(FILE *out, int rows)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" viewBox=\"0 0 %d %d\" "
            "preserveAspectRatio=\"xMinYMin\" font-size=\"%d\">\n<style><![CDATA[\n",
            IMAGE_WIDTH, rows * ROW_HEIGHT, FONT_SIZE);
    put_style_sheet(out, flame_svg_style);
    fputs("]]></style>\n<rect width=\"100%\" height=\"100%\" fill=\"" PAPER_COLOUR "\"/>\n", out);
}

static void put_frames(struct drawing *drawing, int root_row, int step)
{
    const struct report *report = drawing->report;
    double whole = (double)cost_weight(drawing->boxes.items[0].cost);
    FILE *out = drawing->out;

    drawing->scale = whole > 0 ? GRAPH_WIDTH / whole : 0;
    fprintf(out,
            "<g id=\"frames\" data-margin=\"%d\" data-padding=\"%d\" data-row-height=\"%d\" "
            "data-font-size=\"%d\" data-character-width=\"%g\" data-comparison=\"%d\" "
            "data-whole-percent=\"%g\">\n",
            MARGIN, PADDING, ROW_HEIGHT, FONT_SIZE, CHARACTER_WIDTH, report->is_comparison,
            report->is_comparison || !report->total ? 100 : 100 * whole / (double)report->total);
    for (size_t i = 0; i < drawing->boxes.count; i++)
        put_box(drawing, &drawing->boxes.items[i],
                root_row + step * (int)drawing->boxes.items[i].depth);
    fputs("</g>\n<metadata id=\"hidden-names\">", out);
    for (uint32_t i = 0; i < key_table_count(&drawing->hidden_names); i++) {
        put_xml(out, key_table_key(&drawing->hidden_names, i, NULL), SIZE_MAX);
        fputc('\n', out);
    }
    fputs("</metadata>\n", out);
}

/* They stay hidden where the script does not run, as in an <img>. They repeat the headline, since a
 * tall graph opens at its root. */
static void put_controls(const char *headline, FILE *out)
{
    static const char *const buttons[][2] = {
        {"search", "Search"}, {"reset", "Reset"}, {"next", "Next"}};
    double x = MARGIN;

    fprintf(out,
            "<g id=\"controls\" display=\"none\"><rect y=\"%d\" width=\"100%%\" height=\"%d\" "
            "fill=\"" PAPER_COLOUR "\"/>\n",
            -ROW_HEIGHT / 2, CONTROL_ROWS * ROW_HEIGHT);
    put_line(out, "id=\"pointed\"", MARGIN, 0, headline ? headline : "Click a box to zoom.",
             SIZE_MAX);
    for (size_t i = 0; i < COUNT_OF(buttons); i++) {
        put_line(out, intern_format("id=\"%s\" class=\"control\"", buttons[i][0]), x, 1,
                 buttons[i][1], SIZE_MAX);
        x += (double)(strlen(buttons[i][1]) + 2) * CHARACTER_WIDTH;
    }
    put_line(out, "id=\"matched\"", x, 1, "", 0);
    fputs("</g>\n", out);
}

int view_flame(const struct report *report, const struct view_options *options, FILE *out)
{
    struct drawing drawing = {
        report, out,
        .boxes = build_flame_boxes(report, options->inverted, NARROWEST_BOX / GRAPH_WIDTH)};
    int depth = 0;

    rank_modules(&drawing.modules, report);
    for (size_t i = 0; i < drawing.boxes.count; i++)
        depth = MAX(depth, (int)drawing.boxes.items[i].depth);

    struct caption caption = build_caption(report, options, &drawing.boxes, &drawing.modules);
    int top_row = caption.rows + 1;

    put_opening(out, top_row + depth + 1 + CONTROL_ROWS);
    put_caption(&caption, out);
    put_frames(&drawing, options->inverted ? top_row : top_row + depth, options->inverted ? 1 : -1);
    put_controls(report->headline, out);
    fprintf(out, "<script><![CDATA[\n{\n%s}\n]]></script>\n</svg>\n", flame_svg_script);

    free(caption.items.items);
    key_table_release(&drawing.hidden_names);
    module_ranking_release(&drawing.modules);
    flame_boxes_release(&drawing.boxes);
    return STATUS_OK;
}
