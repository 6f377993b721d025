#include "views/flame/caption.h"

#include "util/printable.h"
#include "util/text.h"
#include "views/flame/colour.h"
#include "views/flame/markup.h"
#include "views/palette.h"

enum { MODULES_IN_LEGEND = 6, LEGEND_NAME_LENGTH = 40, TITLE_LENGTH = 60 };
/* In pixels. */
enum { TITLE_SIZE = 15, HEADLINE_SIZE = 13, SWATCH = 10, GAP = 16 };

static void add_line(struct caption *caption, const char *style, int font_size, const char *text)
{
    ARRAY_PUSH(caption->items, (struct caption_item){text, style, font_size, .begins_row = true});
}

static void add_remark(struct caption *caption, const char *text)
{
    ARRAY_PUSH(caption->items, (struct caption_item){text, "faint", .font_size = FONT_SIZE});
}

static void add_key(struct caption *caption, unsigned colour, const char *name)
{
    bool is_first = !caption->items.items[caption->items.count - 1].has_swatch;

    ARRAY_PUSH(caption->items,
               (struct caption_item){printable_within(name, LEGEND_NAME_LENGTH), "", FONT_SIZE,
                                     .begins_row = is_first, .has_swatch = true, .colour = colour});
}

static void add_comparison_legend(struct caption *caption, const struct noise *noise)
{
    static const struct noise exact = {.kind = NOISE_NONE};

    add_key(caption, change_colour(&exact, (struct cost){.value = 1}), "more than the base");
    add_key(caption, change_colour(&exact, (struct cost){.value = -1, .base = 1}), "less");
    add_key(caption, change_colour(&exact, (struct cost){.base = 1}),
            has_errors(noise) ? intern_format("within %s", noise_name(noise)) : "the same");
    add_remark(caption, "Widths add both profiles, so code that has gone still shows.");
}

static void add_legend(struct caption *caption, const flame_boxes *boxes,
                       const struct module_ranking *modules)
{
    static const char *const kind_names[KIND_GROUP + 1] = {
        [KIND_JIT] = "JIT", [KIND_KERNEL] = "kernel", [KIND_BLOCKED] = "blocked"};
    bool has_kind[COUNT_OF(kind_names)] = {0}, has_module[MODULES_IN_LEGEND] = {0};
    bool has_inlined = false;

    for (size_t i = 0; i < boxes->count; i++) {
        const struct flame_box *box = &boxes->items[i];

        has_kind[box->kind] = true;
        has_inlined |= box->is_inlined;
        if (box->kind == KIND_NATIVE && modules->node_ranks[box->node] < MODULES_IN_LEGEND)
            has_module[modules->node_ranks[box->node]] = true;
    }
    for (uint32_t rank = 0; rank < MODULES_IN_LEGEND; rank++)
        if (has_module[rank])
            add_key(caption, kind_colour(KIND_NATIVE, rank, palette.legend),
                    modules->names.items[rank]);
    if (has_inlined)
        add_key(caption, kind_colour(KIND_NATIVE, 0, palette.inlined_legend), "inlined");
    for (enum frame_kind kind = 0; kind < COUNT_OF(kind_names); kind++)
        if (has_kind[kind] && kind_names[kind])
            add_key(caption, kind_colour(kind, NO_ID, palette.legend), kind_names[kind]);
}

static double character_width(const struct caption_item *item)
{
    return CHARACTER_WIDTH * item->font_size / FONT_SIZE;
}

static int indent_of(const struct caption_item *item)
{
    return item->has_swatch ? SWATCH + PADDING : 0;
}

/* Large type gets a row of room after it. */
static void place_items(struct caption *caption)
{
    double x = 0;

    for (size_t i = 0; i < caption->items.count; i++) {
        struct caption_item *item = &caption->items.items[i];
        double width =
            indent_of(item) + (double)printable_length(item->text) * character_width(item);

        if (!i || item->begins_row || x + width > GRAPH_WIDTH) {
            x = 0;
            caption->rows += i && item[-1].font_size > FONT_SIZE ? 2 : 1;
        }
        item->x = MARGIN + x;
        item->row = caption->rows;
        x += width + GAP;
    }
    caption->rows++;
}

struct caption build_caption(const struct report *report, const struct view_options *options,
                             const flame_boxes *boxes, const struct module_ranking *modules)
{
    struct caption caption = {0};

    add_line(&caption, "title", TITLE_SIZE,
             printable_within(report_title(report, options), TITLE_LENGTH));
    if (report->headline)
        add_line(&caption, "title", HEADLINE_SIZE, report->headline);
    for (size_t i = 0; i < report->header.count; i++) {
        add_remark(&caption, report->header.items[i]);
        caption.items.items[caption.items.count - 1].begins_row = !i;
    }
    if (report->is_comparison)
        add_comparison_legend(&caption, &report->noise);
    else
        add_legend(&caption, boxes, modules);
    if (options->inverted)
        add_remark(&caption,
                   "Inverted: the top row is each function's own cost, above its callers.");
    place_items(&caption);
    return caption;
}

void put_caption(const struct caption *caption, FILE *out)
{
    fprintf(out, "<g id=\"caption\" data-gap=\"%d\">\n", GAP);
    for (size_t i = 0; i < caption->items.count; i++) {
        const struct caption_item *item = &caption->items.items[i];
        size_t fitting = (size_t)(GRAPH_WIDTH / character_width(item));

        fprintf(out, "<g transform=\"translate(%.1f %d)\" font-size=\"%d\"%s", item->x,
                item->row * ROW_HEIGHT, item->font_size,
                item->begins_row ? " data-begins-row=\"\"" : "");
        if (printable_length(item->text) > fitting) {
            fputs(" data-whole=\"", out);
            put_xml(out, item->text, SIZE_MAX);
            fputc('"', out);
        }
        fputc('>', out);
        if (item->has_swatch)
            fprintf(out, "<rect y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>", PADDING,
                    SWATCH, SWATCH, item->colour);
        put_line(out, intern_format("class=\"%s\"", item->style), indent_of(item), 0, item->text,
                 fitting);
        fputs("</g>", out);
    }
    fputs("</g>\n", out);
}
