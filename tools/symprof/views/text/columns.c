#include "views/text/columns.h"

#include "analysis/figures.h"
#include "util/escape.h"

void print_columns(const struct report *report, const struct node *node, int64_t *sum, FILE *out)
{
    *sum += node->flat.value;
    fprintf(out, "%10s %6s %6s %10s %6s", format_cost(report, node->flat).text,
            format_percent(node->flat.value, report->total).text,
            format_percent(*sum, report->total).text, format_cost(report, node->cum).text,
            format_percent(node->cum.value, report->total).text);
}

const char *inline_mark(const struct node *node)
{
    return !node->has_inlined ? "" : node->has_physical ? " (partial-inline)" : " (inline)";
}

void print_node_name(const struct node *node, FILE *out)
{
    put_text(out, node->name);
    fputs(inline_mark(node), out);
    fputc('\n', out);
}
