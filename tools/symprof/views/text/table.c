/* --text: one row for each node. */
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/regression.h"
#include "views/header_and_notes.h"
#include "views/text/columns.h"
#include "views/views.h"

enum { ERROR_WIDTH = 10 };

static void print_error(const struct report *report, struct cost cost, FILE *out)
{
    struct figure error = format_value(report, cost_error(cost));
    int padding = ERROR_WIDTH - 1 - (int)strlen(error.text);

    fprintf(out, " %*s±%s", padding > 0 ? padding : 0, "", error.text);
}

static void print_row(const struct report *report, const struct node *node, bool with_errors,
                      int64_t *sum, FILE *out)
{
    print_columns(report, node, sum, out);
    if (with_errors) {
        print_error(report, node->flat, out);
        print_error(report, node->cum, out);
    }
    fputs("  ", out);
    print_node_name(node, out);
}

int view_text(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    bool with_errors = report->is_comparison && report->whole.variance > 0;
    ARRAY(const struct node *) doubtful = {0};
    struct graph graph;
    int64_t sum = 0;

    graph_build(&graph, report, GRAPH_TABLE);
    print_graph_header(report, &graph, out);
    fprintf(out, "%10s %6s %6s %10s %6s%s\n", "flat", "flat%", "sum%", "cum", "cum%",
            with_errors ? "      ±flat       ±cum" : "");
    for (size_t i = 0; i < graph.nodes.count; i++) {
        const struct node *node = &report->nodes.items[graph.nodes.items[i]];

        if (with_errors && !is_significant(node->flat) && !is_significant(node->cum))
            ARRAY_PUSH(doubtful, node);
        else
            print_row(report, node, with_errors, &sum, out);
    }
    if (doubtful.count)
        fputs("\nWithin sampling error, so perhaps no change at all:\n", out);
    for (size_t i = 0; i < doubtful.count; i++)
        print_row(report, doubtful.items[i], with_errors, &sum, out);
    free((void *)doubtful.items);
    graph_release(&graph);
    return STATUS_OK;
}
