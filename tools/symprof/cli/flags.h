/* The tables of views and flags, from which the command line is parsed and --help is written. */
#ifndef SYMPROF_CLI_FLAGS_H
#define SYMPROF_CLI_FLAGS_H

#include <stdio.h>

#include "analysis/report.h"

enum view_traits {
    VIEW_PATTERN = 1 << 0,     /* takes =RE, which goes to options->pattern */
    VIEW_FOR_READING = 1 << 1, /* notes end the output; otherwise they go to stderr */
    VIEW_LABELS = 1 << 2,      /* needs every label */
    VIEW_BINARY = 1 << 3,      /* not for a terminal */
};

struct view {
    const char *name, *help;
    unsigned traits;
    int (*write)(const struct report *report, FILE *out);
    /* In place of `write`, for a view that loads profiles itself. */
    int (*run)(const struct options *options);
};

enum flag_kind {
    FLAG_HEADING,     /* of the flags that follow, in --help */
    FLAG_SWITCH,      /* bool; also --name=false */
    FLAG_TEXT,        /* const char * */
    FLAG_LIST,        /* string_list; may be repeated */
    FLAG_COUNT,       /* int64_t, not negative */
    FLAG_NUMBER,      /* double, not negative */
    FLAG_GRANULARITY, /* `field` is the enum granularity */
};

struct flag {
    const char *name; /* '-' and '_' inside it are interchangeable */
    const char *argument;
    enum flag_kind kind;
    size_t field; /* offset in struct options */
    const char *help;
};

/* Each ends with a row whose help is NULL. The first view is the default. */
extern const struct view views[];
extern const struct flag flags[];

#endif
