/* The parts of a row that --text and --tree share. */
#ifndef SYMPROF_VIEWS_TEXT_COLUMNS_H
#define SYMPROF_VIEWS_TEXT_COLUMNS_H

#include <stdio.h>

#include "analysis/report.h"

/* pprof's five columns. `sum` is the running sum of flat values. */
void print_columns(const struct report *report, const struct node *node, int64_t *sum, FILE *out);

/* " (inline)", " (partial-inline)" or "". */
const char *inline_mark(const struct node *node);

/* The name, with that mark, and the end of the line. */
void print_node_name(const struct node *node, FILE *out);

#endif
