/* What a report selects, and how it groups and trims it. Strings are NULL, and lists empty, when
 * not given. */
#ifndef SYMPROF_ANALYSIS_OPTIONS_H
#define SYMPROF_ANALYSIS_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "input/source.h"
#include "util/alloc.h"

/* What one node of a report stands for. */
enum granularity { BY_FUNCTION, BY_FILE_FUNCTION, BY_LINE, BY_FILE, BY_ADDRESS, BY_MODULE };

/* No base was given, or --base, or --diff_base. A saved comparison has a base even with none. */
enum base_kind { BASE_NOT_GIVEN, BASE_SUBTRACTED, BASE_COMPARED };

struct analysis_options {
    /* How the profile was read */
    enum base_kind base;
    bool omits_processes;          /* the user chose some of the run's processes */
    bool expects_runs;             /* --runs was given */
    struct source_options sources; /* for matching the lines of two builds */

    /* Selection */
    const char *sample_index;
    const char *type_flag; /* the flag that stood for it, such as "peak" */
    const char *focus, *ignore, *hide, *show, *show_from, *prune_from;
    string_list tag_focus, tag_ignore;
    const char *subject, *subject_flag; /* the pattern of a view such as --list, and that name */
    bool lists_leaks, lists_waits;
    bool no_idle;
    bool shows_timeline, needs_timeline; /* to a reader; and see VIEW_IN_TIME_ORDER */
    bool drop_negative;
    bool keeps_zeros; /* samples with no value in this type stay, for a view that saves them all */
    bool is_quiet;    /* another report has already warned of filters that match nothing */

    /* Grouping and scale */
    enum granularity granularity;
    bool no_inlines, normalize, relative_percentages;
    const char *unit;

    /* Order and trimming */
    bool sort_by_cum, trim;
    int64_t node_count; /* negative for the view's default, 0 for no limit */
    double node_fraction, edge_fraction;
};

#define ANALYSIS_OPTIONS_DEFAULT \
    ((struct analysis_options){  \
        .trim = true, .node_count = -1, .node_fraction = 0.005, .edge_fraction = 0.001})

#endif
