/* --dot: the call graph in Graphviz's language. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/header_and_notes.h"
#include "views/views.h"

enum {
    NAME_WIDTH = 28, /* a longer name is folded at the next good place */
    NAME_LINES = 4,
    MAX_STRING_SIZE = 4000, /* Graphviz refuses strings of 16 KiB, and escapes add to it */
};

#define FONT "fontname=\"Helvetica,Arial,sans-serif\""

/* For inside quotes. Graphviz reads entities even there. */
static void put_escaped(FILE *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size && (i < MAX_STRING_SIZE / 2 || !starts_character(text[i])); i++) {
        if (text[i] == '"' || text[i] == '\\')
            fputc('\\', out);
        fputc(text[i], out);
        if (text[i] == '&')
            fputs("amp;", out);
    }
}

static void put_whole(FILE *out, const char *text)
{
    text = printable(text);
    put_escaped(out, text, strlen(text));
}

/* How much of a name goes on its next line. */
static size_t line_size(const char *text)
{
    size_t best = 0;

    if (strnlen(text, NAME_WIDTH + 7) <= NAME_WIDTH + 6)
        return strlen(text);
    for (size_t i = 8; text[i]; i++) {
        if (i > NAME_WIDTH && best)
            return best;
        if (i >= 2 * NAME_WIDTH && starts_character(text[i]))
            return i;
        if (strchr(" ,</", text[i - 1]) || (text[i - 1] == ':' && text[i - 2] == ':'))
            best = i;
    }
    return strlen(text);
}

/* Both ends of a very long name are kept: the last part is usually the function's own. */
static void put_folded_name(FILE *out, const char *name)
{
    const char *rest = printable(name);

    for (size_t line = 1, size; *rest; line++, rest += size) {
        size = line_size(rest);
        if (line < NAME_LINES || !rest[size]) {
            fputs(line > NAME_LINES ? "…" : "", out);
            put_escaped(out, rest, size);
            fputs("\\n", out);
        }
    }
}

/* From grey for nothing to red for everything, or to green for a saving. */
static void put_colour(FILE *out, const char *attribute, double share, bool is_pale)
{
    static const double grey[] = {150, 150, 150}, red[] = {190, 30, 20}, green[] = {20, 130, 60};
    double strength = sqrt(fmin(fabs(share), 1));

    fprintf(out, " %s=\"#", attribute);
    for (size_t i = 0; i < COUNT_OF(grey); i++) {
        double value = grey[i] + ((share < 0 ? green : red)[i] - grey[i]) * strength;

        if (is_pale)
            value = 255 - (255 - value) * (0.1 + 0.2 * strength);
        fprintf(out, "%02x", (unsigned)value);
    }
    fputc('"', out);
}

/* A change within its error gets neither colour nor size. */
static int64_t sure_value(const struct report *report, struct cost cost)
{
    return !report->is_comparison || is_significant(&report->noise, cost) ? cost.value : 0;
}

static double share_of(const struct report *report, struct cost cost)
{
    return report->total ? (double)sure_value(report, cost) / (double)report->total : 0;
}

static void put_cost(FILE *out, const struct report *report, struct cost cost)
{
    fputs(format_cost(report, cost).text, out);
    if (cost.value)
        fprintf(out, " (%s)", format_percent(cost.value, report->total).text);
}

static void put_node(FILE *out, const struct report *report, uint32_t id, int64_t largest_flat)
{
    const struct node *node = &report->nodes.items[id];
    double size = sqrt(fabs((double)sure_value(report, node->flat)) / (double)largest_flat);
    double share = share_of(report, sure_value(report, node->cum) ? node->cum : node->flat);

    fprintf(out, "N%u [label=\"", id + 1);
    put_folded_name(out, node->name);
    put_cost(out, report, node->flat);
    if (node->cum.value != node->flat.value) {
        fputs(node->flat.value ? "\\nof " : " of ", out);
        put_cost(out, report, node->cum);
    }
    fputs("\" tooltip=\"", out);
    put_whole(out, node->name);
    if (*node->module) {
        fputs(" in ", out);
        put_whole(out, base_name(node->module));
    }
    fprintf(out, "\" fontsize=%d", 10 + (int)ceil(14 * size));
    put_colour(out, "color", share, false);
    put_colour(out, "fillcolor", share, true);
    fputs(node->is_pseudo ? " style=\"filled,rounded,dashed\"]\n" : "]\n", out);
}

static void put_edge(FILE *out, const struct report *report, const struct edge *edge)
{
    double share = share_of(report, edge->cost), weight = fmin(fabs(share), 1);

    /* A minus sign must not touch the arrow. */
    fprintf(out, "N%u -> N%u [label=\" %s%s%s\" tooltip=\"", edge->caller + 1, edge->callee + 1,
            report->is_comparison ? " " : "", format_cost(report, edge->cost).text,
            edge->is_inlined ? "\\n (inline)" : "");
    put_whole(out, report->nodes.items[edge->caller].name);
    fputs(edge->is_residual ? " ... " : " calls ", out);
    put_whole(out, report->nodes.items[edge->callee].name);
    fprintf(out, "\" weight=%d penwidth=%.1f", 1 + (int)(100 * weight), 1 + 4 * weight);
    put_colour(out, "color", share, false);
    fputs(edge->is_residual ? " style=dotted]\n" : "]\n", out);
}

/* The graph's own label, so that the legend is not one more node. */
static void put_legend(FILE *out, const struct report *report, const struct graph *graph)
{
    string_list lines = {0};

    if (report->headline) {
        ARRAY_PUSH(lines, report->headline);
        ARRAY_PUSH(lines, " ");
    }
    for (size_t i = 0; i < report->header.count; i++)
        ARRAY_PUSH(lines, report->header.items[i]);
    describe_trimming(report, graph, &lines);
    ARRAY_PUSH(lines, "A box gives a node's own cost, and then that with all it calls.");
    ARRAY_PUSH(lines, "A dotted arrow passes through nodes that are not shown.");
    if (doubts_changes(report))
        ARRAY_PUSH(lines, intern_format("Red grew and green shrank. Grey, with a ~, is within %s.",
                                        noise_name(&report->noise)));

    fputs("graph [" FONT " fontsize=12 labelloc=t labeljust=l nodesep=0.25 ranksep=0.3 pad=0.2"
          " tooltip=\" \" label=\"",
          out);
    for (size_t i = 0; i < lines.count; i++) {
        put_whole(out, lines.items[i]);
        fputs("\\l\" +\n\"", out);
    }
    fputs("\\l\"]\n", out);
    free((void *)lines.items);
}

int view_dot(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct graph graph;
    int64_t largest_flat = 1;

    graph_build(&graph, report, GRAPH_PICTURE);
    for (size_t i = 0; i < graph.nodes.count; i++)
        if (llabs(report->nodes.items[graph.nodes.items[i]].flat.value) > largest_flat)
            largest_flat = llabs(report->nodes.items[graph.nodes.items[i]].flat.value);

    fputs("digraph profile {\n", out);
    put_legend(out, report, &graph);
    fputs("node [" FONT " shape=box style=\"filled,rounded\" height=0.3]\n"
          "edge [" FONT " fontsize=10 fontcolor=\"#444444\" arrowsize=0.8]\n",
          out);
    for (size_t i = 0; i < graph.nodes.count; i++)
        put_node(out, report, graph.nodes.items[i], largest_flat);
    for (size_t i = 0; i < graph.edges.count; i++)
        put_edge(out, report, &graph.edges.items[i]);
    fputs("}\n", out);
    graph_release(&graph);
    return STATUS_OK;
}
