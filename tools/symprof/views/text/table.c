/* --text: one row for each node. */
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/terminal.h"
#include "views/text/columns.h"
#include "views/views.h"

enum {
    FIGURES_WIDTH = 44, /* up to the name */
    ERROR_WIDTH = 10,
    /* On a terminal: */
    LEAST_NODES = 5,
    LEAST_NAME_WIDTH = 80,
    OTHER_ROWS = 4,    /* the titles, the two lines on what is cut, and the prompt */
    DOUBTFUL_ROWS = 2, /* their heading */
};

struct table {
    const struct report *report;
    bool with_errors;
    size_t name_width; /* 0 for no limit */
    bool has_cut_names;
    int64_t sum;
    FILE *out;
};

static void print_error(const struct table *table, struct cost cost)
{
    struct figure error = format_value(table->report, cost_error(&table->report->noise, cost));
    int padding = ERROR_WIDTH - 1 - (int)strlen(error.text);

    fprintf(table->out, " %*s±%s", padding > 0 ? padding : 0, "", error.text);
}

static const char *cut_name(const struct table *table, const struct node *node)
{
    return printable_within(node->name, table->name_width - strlen(inline_mark(node)));
}

static void print_row(struct table *table, const struct node *node)
{
    print_columns(table->report, node, &table->sum, table->out);
    if (table->with_errors) {
        print_error(table, node->flat);
        print_error(table, node->cum);
    }
    fputs("  ", table->out);
    if (table->name_width) {
        fprintf(table->out, "%s%s\n", cut_name(table, node), inline_mark(node));
        table->has_cut_names |= strcmp(cut_name(table, node), printable(node->name)) != 0;
    } else {
        print_node_name(node, table->out);
    }
}

/* Or the costliest rows would scroll out of sight. A long name may wrap, but is cut in the end. */
static void fit_to_screen(struct table *table, struct graph *graph, struct winsize size)
{
    size_t before_name = FIGURES_WIDTH + (table->with_errors ? 2 * (ERROR_WIDTH + 1) : 0);
    size_t used = rows_around_graph(table->report, graph, table->out) + OTHER_ROWS +
                  (doubts_changes(table->report) ? DOUBTFUL_ROWS : 0);

    table->name_width = rows_for(before_name + LEAST_NAME_WIDTH, size) * size.ws_col - before_name;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &table->report->nodes.items[graph->nodes.items[i]];

        used += rows_for(before_name + printable_length(cut_name(table, node)) +
                             strlen(inline_mark(node)),
                         size);
        if (used > size.ws_row && i >= LEAST_NODES)
            graph->nodes.count = i;
    }
}

int view_text(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct table table = {report, has_errors(&report->noise), .out = out};
    ARRAY(const struct node *) doubtful = {0};
    struct winsize size = terminal_size(out);
    struct graph graph;

    graph_build(&graph, report, GRAPH_TABLE);
    if (size.ws_row && report->options->trim && report->options->node_count < 0)
        fit_to_screen(&table, &graph, size);
    print_graph_header(report, &graph, out);
    fprintf(out, "%10s %6s %6s %10s %6s%s\n", "flat", "flat%", "sum%", "cum", "cum%",
            table.with_errors ? "      ±flat       ±cum" : "");
    for (size_t i = 0; i < graph.nodes.count; i++) {
        const struct node *node = &report->nodes.items[graph.nodes.items[i]];

        if (doubts_changes(report) && !has_changed(report, node))
            ARRAY_PUSH(doubtful, node);
        else
            print_row(&table, node);
    }
    if (doubtful.count)
        fprintf(out, "\nWithin %s, so perhaps no change at all:\n", noise_name(&report->noise));
    for (size_t i = 0; i < doubtful.count; i++)
        print_row(&table, doubtful.items[i]);
    if (table.name_width && (graph.nodes.count < graph.nodes_above_cutoff || table.has_cut_names))
        fputs("Cut to fit the screen. To see the rest, add --nodecount=0 or pipe it to less.\n",
              out);
    free((void *)doubtful.items);
    graph_release(&graph);
    return STATUS_OK;
}
