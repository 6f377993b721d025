/* What every view receives: the chosen values of the samples that pass the filters. */
#ifndef SYMPROF_ANALYSIS_REPORT_H
#define SYMPROF_ANALYSIS_REPORT_H

#include "analysis/line_match.h"
#include "analysis/options.h"
#include "profile/profile.h"
#include "util/error.h"

/* Part of a profile, or the difference between that part of two. */
struct cost {
    int64_t value;   /* in a comparison, new minus base */
    int64_t base;    /* the base's own value, so the new one is value + base */
    double variance; /* of `value`, from sampling alone */
};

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
    uint32_t labels; /* see profile_labels; complete only if read with keep_labels */
    bool is_base;
    struct cost cost; /* a base sample's value is negative */
    int64_t count;    /* how many samples were taken; 0 if the profile does not say */
};

struct report {
    const struct profile *profile;
    const struct analysis_options *options;
    struct value_type type;
    size_t type_index;
    uint32_t count_index; /* of the type that counts samples, or NO_ID */
    bool is_comparison;
    double scale; /* what --normalize multiplied the new values by, or 1 */

    ARRAY(struct node) nodes; /* only those that occur in a sample */
    ARRAY(struct frame) frames;
    ARRAY(struct report_sample) samples;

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

static inline void cost_add(struct cost *sum, struct cost part)
{
    sum->value += part.value;
    sum->base += part.base;
    sum->variance += part.variance;
}

/* How many samples one of the profile's stands for; 0 if the profile does not say. */
int64_t sample_count(const struct report *report, size_t sample);

/* Half the width of a cost's 95% confidence interval; 0 if the profile has no sample counts. */
int64_t cost_error(struct cost cost);

/* The flat or cum value below which --nodefraction or --edgefraction hides things. */
int64_t report_cutoff(const struct report *report, double fraction);

/* Sorts node ids, heaviest first by flat or by cum value, and then by name. */
void report_sort_nodes(const struct report *report, uint32_t *ids, size_t count, bool by_cum);

/* Every node's id, heaviest first by flat or by cum value. The caller frees the array. */
uint32_t *report_sorted_nodes(const struct report *report, bool by_cum);

#endif
