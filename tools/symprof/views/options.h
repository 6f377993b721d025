/* What some views need besides the report. */
#ifndef SYMPROF_VIEWS_OPTIONS_H
#define SYMPROF_VIEWS_OPTIONS_H

#include "input/source.h"
#include "symbols/options.h"

struct view_options {
    const char *pattern; /* the view's own regular expression, as in --list=RE */
    struct source_options sources;
    bool no_source;
    bool inverted;                        /* the flame graph begins at the leaves */
    const struct symbol_options *symbols; /* for --disasm, which opens the binaries again */
    const char *fallback_title;           /* for a profile that names no program */
};

#endif
