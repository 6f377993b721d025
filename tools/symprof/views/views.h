/* Each view writes a report in one form and returns an exit status. The caller opens `out`, checks
 * it for errors, and prints the notes. cli/flags.c lists the views. */
#ifndef SYMPROF_VIEWS_VIEWS_H
#define SYMPROF_VIEWS_VIEWS_H

#include <stdio.h>

#include "analysis/report.h"

int view_text(const struct report *report, FILE *out);
int view_tree(const struct report *report, FILE *out);
int view_peek(const struct report *report, FILE *out);
int view_callers(const struct report *report, FILE *out);
int view_list(const struct report *report, FILE *out);
int view_disasm(const struct report *report, FILE *out);
int view_traces(const struct report *report, FILE *out);
int view_tags(const struct report *report, FILE *out);
int view_callgrind(const struct report *report, FILE *out);
int view_json(const struct report *report, FILE *out);
int view_dot(const struct report *report, FILE *out);
int view_svg(const struct report *report, FILE *out);
int view_png(const struct report *report, FILE *out);
int view_pdf(const struct report *report, FILE *out);
int view_flame(const struct report *report, FILE *out);
int view_html(const struct report *report, FILE *out);
int view_collapsed(const struct report *report, FILE *out);
int view_proto(const struct report *report, FILE *out);

/* The header lines, and the notes wrapped for a terminal. */
void print_header(const struct report *report, FILE *out);
void print_notes(const struct report *report, FILE *out);

#endif
