/* All that the user asked for. Each stage is given only its own part. */
#ifndef SYMPROF_COMMANDS_OPTIONS_H
#define SYMPROF_COMMANDS_OPTIONS_H

#include "analysis/options.h"
#include "input/options.h"
#include "symbols/options.h"
#include "views/options.h"

struct options {
    struct input_options input;
    struct symbol_options symbols;
    struct analysis_options analysis;
    struct view_options view;

    const char *output; /* NULL for standard output */
    double fail_above;  /* in percent; negative if not given */
};

#define OPTIONS_DEFAULT ((struct options){.analysis = ANALYSIS_OPTIONS_DEFAULT, .fail_above = -1})

/* Fills in what one stage must know of another's options. There must be at least one input file,
 * and `options` must not move afterwards. */
void connect_stages(struct options *options);

#endif
