/* --callers: who calls the matching functions, as far as the user's own lines. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/caller_tree.h"
#include "analysis/figures.h"
#include "util/numbers.h"
#include "views/header_and_notes.h"
#include "views/text/caller_place.h"
#include "views/text/view_pattern.h"
#include "views/views.h"

struct printer {
    const struct report *report;
    const struct caller *callers;
    uint32_t *order; /* by parent, and then heaviest first */
    int64_t *peaks;  /* the largest size among each caller and those above it */
    size_t count;
    int64_t total, cutoff;
    FILE *out;
};

static int compare_callers(const void *left, const void *right, void *context)
{
    const struct caller *callers = context;
    const struct caller *a = &callers[*(const uint32_t *)left],
                        *b = &callers[*(const uint32_t *)right];
    int order = COMPARE(a->parent, b->parent);

    if (!order)
        order = COMPARE(llabs(b->cost.value), llabs(a->cost.value));
    if (!order)
        order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->line, b->line);
}

static size_t first_child(const struct printer *printer, uint32_t parent)
{
    size_t low = 0, high = printer->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (printer->callers[printer->order[middle]].parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void print_figures(const struct printer *printer, struct figure figure, int64_t value,
                          int level)
{
    fprintf(printer->out, "%10s %6s %6s  %*s%s", figure.text,
            format_percent(value, printer->total).text,
            format_percent(value, printer->report->total).text, level ? 2 * (level - 1) : 0, "",
            level ? "<- " : "");
}

static void print_caller(const struct printer *printer, const struct caller *caller, int level)
{
    FILE *out = printer->out;

    print_figures(printer, format_cost(printer->report, caller->cost), caller->cost.value, level);
    print_caller_place(caller, out);
    if (!printer->report->is_comparison)
        fputs(format_error(printer->report, caller->cost).text, out);
    fputc('\n', out);
}

static void print_children(const struct printer *printer, uint32_t parent, int level)
{
    size_t minor_count = 0;
    int64_t minor_value = 0;

    for (size_t i = first_child(printer, parent); i < printer->count; i++) {
        const struct caller *caller = &printer->callers[printer->order[i]];

        if (caller->parent != parent)
            break;
        if (printer->peaks[printer->order[i]] < printer->cutoff) {
            minor_count++;
            minor_value += caller->cost.value;
            continue;
        }
        print_caller(printer, caller, level);
        print_children(printer, printer->order[i], level + 1);
    }
    if (minor_count) {
        print_figures(printer, format_change(printer->report, minor_value), minor_value, level);
        fprintf(printer->out, "(%zu below --nodefraction)\n", minor_count);
    }
}

/* In a comparison, large changes can cancel in the function that they call. */
static int64_t *find_peaks(const struct caller *callers, size_t count)
{
    int64_t *peaks = xcalloc(count, sizeof(*peaks));

    for (size_t i = count; i-- > 0;) {
        peaks[i] = MAX(peaks[i], llabs(callers[i].cost.value));
        if (callers[i].parent != NO_ID)
            peaks[callers[i].parent] = MAX(peaks[callers[i].parent], peaks[i]);
    }
    return peaks;
}

static void print_table(struct printer printer, const char *title, const struct caller *callers,
                        size_t count)
{
    printer.callers = callers;
    printer.count = count;
    printer.peaks = find_peaks(callers, count);
    printer.order = xcalloc(count, sizeof(*printer.order));
    for (uint32_t i = 0; i < count; i++)
        printer.order[i] = i;
    sort_items(printer.order, count, sizeof(*printer.order), compare_callers, callers);

    fprintf(printer.out, "\n%s\n%10s %6s %6s\n", title, "cum", "match%", "total%");
    print_children(&printer, NO_ID, 0);
    free(printer.peaks);
    free(printer.order);
}

int view_callers(const struct report *report, const struct view_options *options, FILE *out)
{
    struct caller_tree tree;
    struct pattern *pattern = pattern_compile("callers", options->pattern);

    caller_tree_build(&tree, report, pattern);
    pattern_free(pattern);

    struct printer printer = {.report = report, .total = cost_reference(tree.total), .out = out};
    bool found = tree.callers.count;

    if (report->options->trim)
        printer.cutoff =
            saturating_round(fabs((double)printer.total) * report->options->node_fraction);
    if (found) {
        print_header(report, out);
        print_table(printer, "Paths to the callers:", tree.callers.items, tree.callers.count);
    } else {
        complain_of_no_match("callers", options->pattern);
        if (report->measure.heap && report->samples.count)
            complain("allocators are left off a heap's stacks; --callers=malloc stands for all");
    }
    if (tree.own_lines.count)
        print_table(printer, "Calling lines in your own code:", tree.own_lines.items,
                    tree.own_lines.count);
    caller_tree_release(&tree);
    return found ? STATUS_OK : STATUS_USAGE;
}
