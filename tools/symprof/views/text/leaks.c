/* --leaks: what was still allocated, by the line that asked for it. */
#include "analysis/leaks.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/numbers.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/header_and_notes.h"
#include "views/text/caller_place.h"
#include "views/views.h"

enum { FIGURE_WIDTH = 10, LONGEST_THROUGH = 60 };

struct printer {
    const struct report *report;
    bool has_counterparts;
    FILE *out;
};

static const char *counterpart_text(const struct report *report, double counterpart)
{
    int64_t value = saturating_round(counterpart);

    return intern_format(
        "%s%s", report->is_comparison && value > 0 ? "+" : "",
        format_quantity(value, report->measure.counts_blocks ? "bytes" : "count").text);
}

static void print_figures(const struct printer *printer, const struct leak *leak)
{
    const struct report *report = printer->report;
    struct cost cost = leak->place.cost;

    fprintf(printer->out, "%*s", FIGURE_WIDTH, format_cost(report, cost).text);
    /* The sign takes two bytes for its one column. */
    if (has_errors(&report->noise))
        fprintf(printer->out, "%*s", FIGURE_WIDTH + 2, format_error(report, cost).text);
    fprintf(printer->out, " %6s", format_percent(cost.value, report->total).text);
    if (printer->has_counterparts)
        fprintf(printer->out, " %*s", FIGURE_WIDTH, counterpart_text(report, leak->counterpart));
    fputs("  ", printer->out);
}

static void print_titles(const struct printer *printer)
{
    bool counts_blocks = printer->report->measure.counts_blocks;

    fprintf(printer->out, "%*s", FIGURE_WIDTH, counts_blocks ? "blocks" : "bytes");
    if (has_errors(&printer->report->noise))
        fprintf(printer->out, " %*s", FIGURE_WIDTH, "error");
    fprintf(printer->out, " %6s", "total%");
    if (printer->has_counterparts)
        fprintf(printer->out, " %*s", FIGURE_WIDTH, counts_blocks ? "bytes" : "blocks");
    fputc('\n', printer->out);
}

/* A small leak may be the one that is sought, so only --nodecount cuts the list. */
static void print_list(const struct printer *printer, const leak_list *list)
{
    const struct analysis_options *options = printer->report->options;
    size_t shown = list->count;

    if (options->trim && options->node_count > 0 && (size_t)options->node_count < shown)
        shown = (size_t)options->node_count;
    print_titles(printer);
    for (const struct leak *leak = list->items; leak < list->items + shown; leak++) {
        print_figures(printer, leak);
        print_caller_place(&leak->place, printer->out);
        if (leak->through)
            fprintf(printer->out, ", through %s", printable_within(leak->through, LONGEST_THROUGH));
        fputc('\n', printer->out);
    }
    if (shown < list->count)
        fprintf(printer->out, "%*s and %zu more\n", FIGURE_WIDTH, "", list->count - shown);
}

static void print_program_blocks(const struct printer *printer, const struct leaks *leaks)
{
    const struct report *report = printer->report;
    struct cost sum = leaks->program_total.place.cost;

    if (!leaks->of_program.count) {
        fprintf(printer->out, "\n%s%s%s.\n",
                report->is_comparison ? "No line has more or less allocated than in the base"
                : has_errors(&report->noise)
                    ? "No sampled block of the program's was still allocated"
                    : "No block of the program's was still allocated",
                report->filters.count ? ", under these filters" : "",
                report->notes.count ? "; but see the notes" : "");
        return;
    }
    fprintf(printer->out, "\n%s, by calling line: %s%s%s\n",
            report->is_comparison ? "Change in what was still allocated" : "Still allocated",
            format_cost(report, sum).text, format_error(report, sum).text,
            report->measure.counts_blocks ? " blocks" : "");
    print_list(printer, &leaks->of_program);
}

int view_leaks(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct leaks leaks = find_leaks(report);
    struct printer printer = {report, leaks.has_counterparts, out};

    print_header(report, out);
    print_program_blocks(&printer, &leaks);
    if (leaks.of_runtimes.count) {
        fputs("\nKept by the runtime libraries, by design:\n", out);
        print_list(&printer, &leaks.of_runtimes);
    }
    if (leaks.of_program.count)
        fputs("\nThis is not a proof of a leak: a program may keep blocks in use until it ends.\n"
              "A leak grows with the work done, so compare a short run with a long one by\n"
              "--diff_base. To look past a wrapper of malloc, name it in --hide.\n",
              out);
    leaks_release(&leaks);
    return STATUS_OK;
}
