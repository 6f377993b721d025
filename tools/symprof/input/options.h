/* Which profiles to read. Lists are empty when not given. */
#ifndef SYMPROF_INPUT_OPTIONS_H
#define SYMPROF_INPUT_OPTIONS_H

#include <stdbool.h>

#include "util/alloc.h"
#include "util/moments.h"

struct input_options {
    string_list files; /* binaries and profiles, in any order; "-" is standard input */
    string_list bases, diff_bases;
    string_list pids;
    struct time_range range, base_range; /* with no base, the second makes the files their own */
    bool no_children;
    bool runs;          /* each name is one run of the same work */
    bool keep_labels;   /* otherwise only those that every report needs: merges stay small */
    bool keep_timeline; /* otherwise events and heap levels are not read */

    /* For a folder of kept rounds, which has several profiles and takes a range without events */
    const char *sample_type; /* that the report needs, or NULL */
    bool shows_timeline;
};

static inline bool has_base(const struct input_options *options)
{
    return options->bases.count || options->diff_bases.count || is_given(&options->base_range);
}

static inline bool is_narrowed(const struct input_options *options)
{
    return is_given(&options->range) || is_given(&options->base_range);
}

#endif
