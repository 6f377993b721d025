/* The text around a view's figures: the header, what was trimmed, and the notes. */
#ifndef SYMPROF_VIEWS_HEADER_AND_NOTES_H
#define SYMPROF_VIEWS_HEADER_AND_NOTES_H

#include <stdio.h>

#include "analysis/graph.h"

/* The header lines, and the notes wrapped for a terminal. */
/* Of a comparison, with an empty line. The header begins with it. */
void print_headline(const struct report *report, FILE *out);
void print_header(const struct report *report, FILE *out);
void print_notes(const struct report *report, FILE *out);

/* Adds lines that say what a trimmed graph shows and what it leaves out. */
void describe_trimming(const struct report *report, const struct graph *graph, string_list *lines);

/* The header, and then those lines. */
void print_graph_header(const struct report *report, const struct graph *graph, FILE *out);

/* How many rows of the terminal `out` that and the notes will take. */
size_t rows_around_graph(const struct report *report, const struct graph *graph, FILE *out);

#endif
