/* The parts that several text views share. */
#ifndef SYMPROF_VIEWS_SUMMARY_H
#define SYMPROF_VIEWS_SUMMARY_H

#include <stdio.h>

#include "analysis/graph.h"
#include "util/pattern.h"

/* Adds lines that say what a trimmed graph shows and what it leaves out. */
void describe_trimming(const struct report *report, const struct graph *graph, string_list *lines);

/* The header, and then those lines. */
void print_graph_header(const struct report *report, const struct graph *graph, FILE *out);

/* pprof's five columns. `sum` is the running sum of flat values. */
void print_columns(const struct report *report, const struct node *node, int64_t *sum, FILE *out);

/* The name, with "(inline)" or "(partial-inline)", and the end of the line. */
void print_node_name(const struct node *node, FILE *out);

/* Compiles the view's own regular expression, or says what is wrong with it. */
bool compile_view_pattern(regex_t *pattern, const struct report *report, const char *flag);
void complain_of_no_match(const struct report *report, const char *flag);

#endif
