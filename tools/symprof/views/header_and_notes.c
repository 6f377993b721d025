#include "views/header_and_notes.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/escape.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/terminal.h"

#define NOTE_LABEL "Note: "

enum { NARROWEST_NOTE = 40, WIDEST_NOTE = 100 };

static void print_lines(const string_list *lines, FILE *out)
{
    for (size_t i = 0; i < lines->count; i++) {
        put_text(out, lines->items[i]);
        fputc('\n', out);
    }
}

void print_headline(const struct report *report, FILE *out)
{
    if (report->headline)
        fprintf(out, "%s\n\n", printable(report->headline));
}

void print_header(const struct report *report, FILE *out)
{
    print_headline(report, out);
    print_lines(&report->header, out);
}

/* In a file or a pipe each note stays on one line, for grep. */
static size_t note_width(FILE *out)
{
    struct winsize window = terminal_size(out);

    if (window.ws_col < NARROWEST_NOTE)
        return SIZE_MAX;
    return (window.ws_col < WIDEST_NOTE ? window.ws_col : WIDEST_NOTE) - sizeof(NOTE_LABEL);
}

/* The caller frees `items`. */
static string_list wrap_notes(const struct report *report, size_t width)
{
    string_list lines = {0};

    for (size_t i = 0; i < report->notes.count; i++) {
        const char *label = NOTE_LABEL;

        for (const char *rest = printable(report->notes.items[i]); *rest; label = "") {
            const char *blank = strlen(rest) > width ? memrchr(rest, ' ', width + 1) : NULL;
            size_t length = blank ? (size_t)(blank - rest) : strlen(rest);

            ARRAY_PUSH(lines,
                       intern_format("%*s%.*s", (int)strlen(NOTE_LABEL), label, (int)length, rest));
            rest += length + strspn(rest + length, " ");
        }
    }
    return lines;
}

void print_notes(const struct report *report, FILE *out)
{
    string_list lines = wrap_notes(report, note_width(out));

    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "%s\n", lines.items[i]);
    free((void *)lines.items);
}

void describe_trimming(const struct report *report, const struct graph *graph, string_list *lines)
{
    int64_t shown = 0;

    for (size_t i = 0; i < graph->nodes.count; i++)
        shown += report->nodes.items[graph->nodes.items[i]].flat.value;
    ARRAY_PUSH(*lines, intern_format("Showing nodes accounting for %s, %s of %s total",
                                     format_value(report, shown).text,
                                     format_percent(shown, report->total).text,
                                     format_value(report, report->total).text));
    if (graph->nodes_below_cutoff)
        ARRAY_PUSH(*lines,
                   intern_format("Dropped %zu node%s (cum <= %s)", graph->nodes_below_cutoff,
                                 graph->nodes_below_cutoff == 1 ? "" : "s",
                                 format_value(report, graph->node_cutoff).text));
    if (graph->edges_dropped)
        ARRAY_PUSH(*lines, intern_format("Dropped %zu edge%s (freq <= %s)", graph->edges_dropped,
                                         graph->edges_dropped == 1 ? "" : "s",
                                         format_value(report, graph->edge_cutoff).text));
    if (graph->nodes.count < graph->nodes_above_cutoff)
        ARRAY_PUSH(*lines, intern_format("Showing top %zu nodes out of %zu", graph->nodes.count,
                                         graph->nodes_above_cutoff));
}

void print_graph_header(const struct report *report, const struct graph *graph, FILE *out)
{
    string_list lines = {0};

    describe_trimming(report, graph, &lines);
    print_header(report, out);
    print_lines(&lines, out);
    free((void *)lines.items);
}

size_t rows_around_graph(const struct report *report, const struct graph *graph, FILE *out)
{
    string_list lines = wrap_notes(report, note_width(out));
    struct winsize size = terminal_size(out);
    size_t rows = lines.count > 0; /* the empty one before the notes */

    describe_trimming(report, graph, &lines);
    if (report->headline)
        rows += rows_for(printable_length(report->headline), size) + 1;
    for (size_t i = 0; i < report->header.count; i++)
        ARRAY_PUSH(lines, report->header.items[i]);
    for (size_t i = 0; i < lines.count; i++)
        rows += rows_for(printable_length(lines.items[i]), size);
    free((void *)lines.items);
    return rows;
}
