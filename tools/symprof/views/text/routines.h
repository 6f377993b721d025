/* What --list and --disasm share: the cost of each line or address of the matching functions. */
#ifndef SYMPROF_VIEWS_TEXT_ROUTINES_H
#define SYMPROF_VIEWS_TEXT_ROUTINES_H

#include <stdio.h>

#include "analysis/report.h"
#include "views/options.h"

/* Recursion counts once. */
struct tally {
    struct cost flat, cum;
    size_t last_sample; /* counted from 1 */
};

/* A line, or a location, that has a cost. */
struct spot {
    const struct frame *frame; /* one of those that lie there */
    bool is_inlined_callee;    /* a line of another function, inlined into the routine */
    struct tally cost;
};

struct routine {
    const struct frame *frame; /* one of its own */
    struct tally cost;
    ARRAY(struct spot) spots;
};

/* By location, a routine's flat cost takes in the code that was inlined into it. */
enum spot_kind { SPOT_LINE, SPOT_LOCATION };

/* Returns whether it could show what the view is for. */
typedef bool routine_printer(const struct report *report, struct routine *routine, void *context,
                             FILE *out);

/* Prints the total, then each function that matches the view's pattern, costliest first. Returns
 * an exit status. */
int print_routines(const struct report *report, const struct view_options *options,
                   const char *flag, enum spot_kind kind, routine_printer *print, void *context,
                   FILE *out);

/* pprof's two lines. `file` may be "". */
void print_routine_heading(const struct report *report, const struct routine *routine,
                           const char *file, FILE *out);
/* The two columns that start a row, with "." for nothing. */
void print_tally(const struct report *report, struct tally cost, FILE *out);
/* A line of warning after `indent`, if the file may not be what the code at `location` was built
 * from. */
void print_source_doubt(const struct report *report, const struct source_file *source,
                        const char *recorded_path, uint32_t location, int64_t last_line,
                        const char *indent, FILE *out);
/* Keeps its tabs. */
void put_source_line(FILE *out, const char *line);

#endif
