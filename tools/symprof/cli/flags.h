/* The tables of views and flags, from which the command line is parsed and --help is written. */
#ifndef SYMPROF_CLI_FLAGS_H
#define SYMPROF_CLI_FLAGS_H

#include "commands/options.h"
#include "views/views.h"

enum flag_kind {
    FLAG_HEADING,     /* of the flags that follow, in --help */
    FLAG_SWITCH,      /* bool; also --name=false */
    FLAG_TEXT,        /* const char * */
    FLAG_LIST,        /* string_list; may be repeated */
    FLAG_COUNT,       /* int64_t, not negative */
    FLAG_NUMBER,      /* double, not negative */
    FLAG_MOMENT,      /* struct moment */
    FLAG_SAMPLE_TYPE, /* `field` is an index into flagged_types */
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

/* The names of the sample types that have a flag of their own. */
extern const char *const flagged_types[];

#endif
