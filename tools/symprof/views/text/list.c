/* --list: source code, with the cost of each line. */
#include <inttypes.h>
#include <string.h>

#include "analysis/figures.h"
#include "input/source_changes.h"
#include "util/printable.h"
#include "views/text/routines.h"
#include "views/views.h"

enum {
    MARGIN = 5,        /* lines shown around those with a cost */
    LONGEST_QUIET = 60 /* a longer run of lines without a cost is left out */
};

static bool is_in_own_file(const struct report *report, const struct frame *frame)
{
    return frame->recorded &&
           frame->recorded->file == report->profile->functions.items[frame->function].file;
}

static const char *file_of(const struct report *report, const struct routine *routine)
{
    const char *file = routine->frame->file;
    for (size_t i = 0; i < routine->spots.count; i++) {
        const struct frame *frame = routine->spots.items[i].frame;
        if (routine->spots.items[i].is_inlined_callee || !is_in_own_file(report, frame))
            continue;
        file = frame->file;
        if (!(frame->match & LINE_OF_BASE))
            break;
    }
    return file;
}

/* The routine's own file, its other files, then what was inlined into it. */
static int compare_spots(const void *left, const void *right, void *own_file)
{
    const struct spot *a = left, *b = right;
    int order = COMPARE(a->is_inlined_callee, b->is_inlined_callee);
    order = order ? order : strcmp(a->frame->name, b->frame->name);
    order = order ? order : COMPARE(a->frame->match, b->frame->match);
    order = order ? order : COMPARE(a->frame->file != own_file, b->frame->file != own_file);
    order = order ? order : strcmp(a->frame->file, b->frame->file);
    return order ? order : COMPARE(a->frame->line, b->frame->line);
}

struct excerpt {
    const struct report *report;
    const struct source_file *source; /* or NULL */
    FILE *out;
    enum line_match match;
};

static void print_side(const struct excerpt *excerpt, int64_t value)
{
    fprintf(excerpt->out, "%10s ", value ? format_value(excerpt->report, value).text : ".");
}

/* The change, and then the cum before and after. */
static void print_comparison(const struct excerpt *excerpt, struct tally cost)
{
    print_tally(excerpt->report, excerpt->match & LINE_UNMATCHED ? (struct tally){0} : cost,
                excerpt->out);
    print_side(excerpt, cost.cum.base);
    print_side(excerpt, cost_now(cost.cum));
}

static void print_row(const struct excerpt *excerpt, int64_t number, struct tally cost)
{
    const char *text = excerpt->source ? source_line(excerpt->source, number) : NULL;
    if (excerpt->report->is_comparison)
        print_comparison(excerpt, cost);
    else
        print_tally(excerpt->report, cost, excerpt->out);
    if (number > 0)
        fprintf(excerpt->out, "%6" PRId64 ":", number);
    else
        fputs("     ?:(code with no line)", excerpt->out);
    put_source_line(excerpt->out, text ? text : "");
    fputc('\n', excerpt->out);
}

/* The lines from `first` up to, but not including, `end`. */
static void print_quiet_lines(const struct excerpt *excerpt, int64_t first, int64_t end)
{
    for (int64_t number = first; number < end && source_line(excerpt->source, number); number++) {
        if (end - first > LONGEST_QUIET && number == first + MARGIN) {
            fprintf(excerpt->out, "%28s\n", "...");
            number = end - MARGIN;
        }
        print_row(excerpt, number, (struct tally){0});
    }
}

/* `start` is the function's first line, or 0 if that is not known to be in this file. */
static void print_with_context(const struct excerpt *excerpt, const struct spot *spots,
                               size_t count, int64_t start)
{
    int64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t line = spots[i].frame->line;
        if (line > 0 && line <= (int64_t)excerpt->source->lines.count) {
            if (next == 0)
                next = start > 0 && start <= line ? start : line > MARGIN ? line - MARGIN : 1;
            print_quiet_lines(excerpt, next, line);
            next = line + 1;
        }
        print_row(excerpt, line, spots[i].cost);
    }
    if (next > 0)
        print_quiet_lines(excerpt, next, next + MARGIN);
}

static void print_caveat(const struct excerpt *excerpt, const struct spot *last)
{
    if (last->frame->line <= 0)
        fputs("No line numbers: build with -g or install its debug file; --disasm needs neither.\n",
              excerpt->out);
    else if (!excerpt->source)
        fputs("The source file was not found: give its folder with --source_path.\n", excerpt->out);
}

/* The base's own text, if it is still there. */
static struct source_file *find_base_source(const struct report *report, const struct frame *frame,
                                            const struct source_options *sources)
{
    struct source_file *source = source_file_find(frame->file, sources);
    struct source_origin origin = {frame->file,
                                   report->profile->locations.items[frame->location].mapping, true};
    if (source && source_is_as_built(source, report->profile, origin))
        return source;
    source_file_close(source);
    return NULL;
}

/* The function's first line, in the numbers of the listing; or 0. A line of the base that has moved
 * tells it only roughly. */
static int64_t start_of(const struct report *report, const struct spot *spots, size_t count)
{
    int64_t rough = 0;

    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = spots[i].frame;
        int64_t start = is_in_own_file(report, frame)
                            ? report->profile->functions.items[frame->function].start_line
                            : 0;

        if (start > 0 && frame->line == frame->recorded->number)
            return start;
        if (!rough && start > 0 && start <= frame->recorded->number)
            rough = start + (frame->line - frame->recorded->number);
    }
    return rough;
}

/* Spots of one function in one file. */
static void print_section(const struct report *report, const struct source_options *sources,
                          const struct spot *spots, size_t count, FILE *out)
{
    const struct frame *frame = spots[0].frame, *last = spots[count - 1].frame;
    bool of_base = frame->match & LINE_OF_BASE;
    struct source_file *source =
        of_base ? find_base_source(report, frame, sources) : source_file_find(frame->file, sources);
    struct excerpt excerpt = {report, source, out, frame->match};
    if (of_base && !source)
        fputs("The base's text of these lines is gone.\n", out);
    else if (!spots[0].is_inlined_callee)
        print_caveat(&excerpt, &spots[count - 1]);
    if (source && !of_base && last->line > 0)
        print_source_doubt(report, source, frame->file, frame->location, last->line, "", out);
    if (source && !spots[0].is_inlined_callee && frame->match == LINE_MATCHED) {
        print_with_context(&excerpt, spots, count, start_of(report, spots, count));
    } else {
        for (size_t i = 0; i < count; i++)
            print_row(&excerpt, spots[i].frame->line, spots[i].cost);
    }
    source_file_close(source);
}

static const char *section_title(const struct spot *first)
{
    if (first->frame->match & LINE_UNMATCHED)
        return first->frame->match & LINE_OF_BASE ? "UNMATCHED, BASE" : "UNMATCHED, NEW";
    if (first->frame->match & LINE_OF_BASE)
        return "ONLY IN THE BASE";
    return first->is_inlined_callee ? "INLINED" : "ALSO IN";
}

static bool print_source(const struct report *report, struct routine *routine, void *sources,
                         FILE *out)
{
    const char *file = file_of(report, routine);
    ARRAY_SORT(routine->spots, compare_spots, file);
    print_routine_heading(report, routine, file, out);
    if (report->is_comparison)
        fprintf(out, "%10s %10s %10s %10s\n", "flat", "cum", "cum before", "cum after");
    const struct spot *spots = routine->spots.items;
    for (size_t start = 0, end = 0; start < routine->spots.count; start = end) {
        const struct frame *frame = spots[start].frame;
        while (end < routine->spots.count && spots[end].frame->name == frame->name &&
               spots[end].frame->file == frame->file && spots[end].frame->match == frame->match)
            end++;
        if (start > 0 || frame->match != LINE_MATCHED)
            fprintf(out, "%s ------------------------ %s in %s\n", section_title(&spots[start]),
                    printable(frame->name), printable(frame->file));
        print_section(report, sources, &spots[start], end - start, out);
    }
    return true;
}

int view_list(const struct report *report, const struct view_options *options, FILE *out)
{
    struct source_options sources = options->sources;

    return print_routines(report, options, "list", SPOT_LINE, print_source, &sources, out);
}
