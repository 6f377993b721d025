/* What the user asked for. Strings are NULL, and lists empty, when not given. */
#ifndef SYMPROF_OPTIONS_H
#define SYMPROF_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/alloc.h"

/* What one node of a report stands for. */
enum granularity { BY_FUNCTION, BY_FILE_FUNCTION, BY_LINE, BY_FILE, BY_ADDRESS, BY_MODULE };

typedef ARRAY(const char *) string_list;

struct options {
    /* Input */
    string_list inputs; /* binaries and profiles, in any order; "-" is standard input */
    string_list bases, diff_bases;
    string_list pids;
    bool no_children;
    bool keep_labels; /* otherwise only mode and state are kept, and merges stay small */

    /* Names and sources */
    string_list debug_files;
    const char *symbol_path;
    const char *source_path, *trim_path;
    bool no_source;

    /* Selection */
    const char *sample_index;
    const char *focus, *ignore, *hide, *show, *show_from, *prune_from;
    string_list tag_focus, tag_ignore;
    bool normalize;
    double fail_above; /* in percent; negative if not given */

    /* Presentation */
    const char *pattern; /* the view's own regular expression, as in --list=RE */
    const char *output;
    const char *unit;
    enum granularity granularity;
    bool no_inlines, sort_by_cum, trim, relative_percentages;
    int64_t node_count; /* negative for the view's default, 0 for no limit */
    double node_fraction, edge_fraction;
};

#define OPTIONS_DEFAULT                       \
    ((struct options){.fail_above = -1,       \
                      .trim = true,           \
                      .node_count = -1,       \
                      .node_fraction = 0.005, \
                      .edge_fraction = 0.001})

#endif
