/* The source that the page holds: the sampled lines and their neighbours, never whole files. */
#ifndef SYMPROF_VIEWS_HTML_EXCERPTS_H
#define SYMPROF_VIEWS_HTML_EXCERPTS_H

#include <stdio.h>

#include "analysis/report.h"
#include "views/options.h"

struct sampled_line {
    uint32_t file;
    int64_t number;
};

/* Starts zeroed. */
struct source_excerpts {
    struct key_table paths;
    ARRAY(struct sampled_line) lines;
};

/* Returns the number of the frame's file. The base's version of a file has a number of its own. */
uint32_t excerpts_add(struct source_excerpts *excerpts, const struct frame *frame);

/* As JSON: for each file, its path, an object from line numbers to text, and whether it has
 * changed since the recording. A changed file of the base has no text. */
void excerpts_write(struct source_excerpts *excerpts, const struct report *report,
                    const struct view_options *options, FILE *out);

void excerpts_release(struct source_excerpts *excerpts);

#endif
