/* Which profiles to read. Lists are empty when not given. */
#ifndef SYMPROF_INPUT_OPTIONS_H
#define SYMPROF_INPUT_OPTIONS_H

#include <stdbool.h>

#include "util/alloc.h"

struct input_options {
    string_list files; /* binaries and profiles, in any order; "-" is standard input */
    string_list bases, diff_bases;
    string_list pids;
    bool no_children;
    bool keep_labels; /* otherwise only mode and state are kept, and merges stay small */
};

static inline bool has_base(const struct input_options *options)
{
    return options->bases.count || options->diff_bases.count;
}

#endif
