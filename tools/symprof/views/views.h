/* What a view is, and the views that exist. cli/flags.c gives each its flag. */
#ifndef SYMPROF_VIEWS_VIEWS_H
#define SYMPROF_VIEWS_VIEWS_H

#include <stdio.h>

#include "analysis/report.h"
#include "views/options.h"

/* Writes a report in one form and returns an exit status. The caller opens `out`, checks it for
 * errors, and prints the notes. */
typedef int view_writer(const struct report *report, const struct view_options *options, FILE *out);

enum view_traits {
    VIEW_PATTERN = 1 << 0,       /* takes =RE, which goes to options->pattern */
    VIEW_FOR_READING = 1 << 1,   /* notes end the output; otherwise they go to stderr */
    VIEW_LABELS = 1 << 2,        /* needs every label */
    VIEW_BINARY = 1 << 3,        /* not for a terminal */
    VIEW_LOSSLESS = 1 << 4,      /* keeps all that a profile holds, and so may replace it */
    VIEW_LIVE = 1 << 5,          /* has no writer: the watch command draws it */
    VIEW_TIMELINE = 1 << 6,      /* needs events and heap levels, and so every label */
    VIEW_IN_TIME_ORDER = 1 << 7, /* the same, and refuses what has no times: a base, the heap */
};

struct view {
    const char *name, *help;
    unsigned traits;
    view_writer *write;
};

/* text/ */
view_writer view_text, view_tree, view_peek, view_callers, view_leaks, view_list, view_disasm,
    view_traces, view_tags, view_locks, view_stalls;
/* graph/ */
view_writer view_dot, view_svg, view_png, view_pdf;
/* flame/ and html/ */
view_writer view_flame, view_html;
/* export/ */
view_writer view_collapsed, view_callgrind, view_json, view_proto;
view_writer view_trace_events, view_firefox;

#endif
