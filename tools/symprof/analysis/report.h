/* What every view receives: the chosen values of the samples that pass the filters. */
#ifndef SYMPROF_ANALYSIS_REPORT_H
#define SYMPROF_ANALYSIS_REPORT_H

#include "analysis/heap_sampling.h"
#include "analysis/line_match.h"
#include "analysis/measure.h"
#include "analysis/noise.h"
#include "analysis/options.h"
#include "profile/profile.h"
#include "util/error.h"

/* One row of a table or box of a graph, at the granularity asked for. */
struct node {
    const char *name;    /* unique in the report; untrusted, like all text from a profile */
    const char *file;    /* of its function */
    const char *module;  /* a path; of its first frame, if it has code in several */
    const char *sharers; /* of its function; NULL for a file or a module */
    bool has_inlined, has_physical; /* how it occurs in the samples */
    bool is_jit;
    bool is_pseudo;        /* such as "[truncated: no unwind data]" */
    struct cost flat, cum; /* recursion counts once */
};

/* One line of one location, whatever the granularity. */
struct frame {
    uint32_t node;
    uint32_t location;
    uint32_t function; /* NO_ID if the location has no name */
    bool is_inlined;   /* into the next frame of the stack */
    const char *name;  /* the function's, set apart from its namesakes */
    const char *file;
    int64_t line;
    enum line_match match;
    const struct line *recorded; /* the file and line before any matching; NULL if it has none */
};

struct report_sample {
    const uint32_t *frames; /* leaf first; there may be none */
    uint32_t depth;
    uint32_t source; /* the profile's sample */
    uint32_t labels; /* see compared_labels; complete only if read with keep_labels */
    bool is_base;
    struct cost cost; /* a base sample's value is negative */
    int64_t count;    /* how many samples were taken; 0 if the profile does not say */
};

/* One of a side's runs, or all of a side that has no numbered ones. */
struct run {
    bool of_base;
    int64_t total; /* before filters and scaling */
    double scale;  /* what --normalize multiplies its values by, or 1 */
};

/* Whether the sides are two moments of one run. */
enum snapshots { NOT_SNAPSHOTS, BASE_IS_EARLIER, BASE_IS_LATER };

enum verdict { VERDICT_UNCLEAR, VERDICT_LESS, VERDICT_MORE, VERDICT_EMPTY, VERDICT_INTERVAL };

struct report {
    const struct profile *profile;
    const struct analysis_options *options;
    struct value_type type;
    size_t type_index;
    uint32_t count_index; /* of the type that counts samples, or NO_ID */
    struct measure measure;
    struct heap_sampling heap_sampling[2]; /* of the new side, and of the base */

    ARRAY(struct run) runs; /* the base's first */
    uint32_t run_counts[2]; /* of the new side, and of the base */

    bool is_comparison;
    uint64_t runs_shown; /* the values of either side stand for this many of its runs */
    enum snapshots snapshots;
    struct noise noise;
    enum verdict verdict;
    const char *headline; /* the verdict as a sentence; NULL unless it is a comparison */

    ARRAY(struct node) nodes; /* only those that occur in a sample */
    ARRAY(struct frame) frames;
    ARRAY(struct report_sample) samples; /* in a comparison, run by run */

    int64_t total;        /* what percentages refer to */
    struct cost selected; /* the sum of `samples` */
    struct cost whole;    /* the same before filters */

    string_list filters; /* those in force, such as "focus=parse" */
    string_list renames; /* of the base's files and programs, such as "old.c as new.c" */
    string_list header;  /* lines such as "Type: cpu" */
    string_list notes;   /* the diagnosis: each a few sentences on one line */

    /* Values are shown as value / unit_size, followed by unit_name. */
    double unit_size;
    const char *unit_name;

    struct key_table stacks; /* holds the samples' frames */
};

void report_release(struct report *report);

/* The node at a depth of a sample's stack; 0 is the leaf. */
static inline uint32_t sample_node(const struct report *report, const struct report_sample *sample,
                                   size_t depth)
{
    return report->frames.items[sample->frames[depth]].node;
}

/* A file with both time and the heap has a record of each for a process. One is this report's. */
static inline bool is_reported(const struct report *report, const struct process *process)
{
    return is_heap_record(process) == (report->measure.heap != NOT_HEAP);
}

static inline bool is_on_side(const struct report *report, const struct process *process,
                              bool of_base)
{
    return is_reported(report, process) && (process->base == 1) == of_base;
}

/* Whether some changes are set apart as noise. An estimate alone has errors, but no changes. */
static inline bool doubts_changes(const struct report *report)
{
    return report->is_comparison && has_errors(&report->noise);
}

/* How many samples one of the profile's stands for; 0 if the profile does not say. */
int64_t sample_count(const struct report *report, size_t sample);

/* Whether the node's flat or cum value changed by more than its error. */
static inline bool has_changed(const struct report *report, const struct node *node)
{
    return is_significant(&report->noise, node->flat) || is_significant(&report->noise, node->cum);
}

/* The flat or cum value below which --nodefraction or --edgefraction hides things. */
int64_t report_cutoff(const struct report *report, double fraction);

/* Sorts node ids, heaviest first by flat or by cum value, and then by name. */
void report_sort_nodes(const struct report *report, uint32_t *ids, size_t count, bool by_cum);

/* Every node's id, heaviest first by flat or by cum value. The caller frees the array. */
uint32_t *report_sorted_nodes(const struct report *report, bool by_cum);

#endif
