#include "commands/record/closing_message.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/totals.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/header_and_notes.h"

enum { SUMMARY_ROWS = 5, SUMMARY_COLUMNS = 90 };

const char *shell_word(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
    const char *quoted = "";

    if (path[0] == '-')
        path = intern_format("./%s", path);
    if (!path[strspn(path, plain)])
        return path;
    for (const char *quote; (quote = strchr(path, '\'')); path = quote + 1)
        quoted = intern_format("%s%.*s'\\''", quoted, (int)(quote - path), path);
    return printable(intern_format("'%s%s'", quoted, path));
}

static void print_costliest(const struct report *report)
{
    uint32_t *order = report_sorted_nodes(report, false);

    for (size_t i = 0; i < SUMMARY_ROWS && i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[order[i]];

        if (node->flat.value)
            fprintf(stderr, "%8s  %s\n", format_percent(node->flat.value, report->total).text,
                    printable_within(node->name, SUMMARY_COLUMNS));
    }
    free(order);
}

static const char *describe_runs(const struct report *report, long wanted)
{
    struct run_range range = range_of_runs(report, false);
    long count = report->run_counts[0];
    const char *runs =
        intern_format("%s%ld runs", count < wanted ? intern_format("%ld of ", count) : "", wanted);

    if (wanted == 1)
        return "";
    return count < 2 ? intern_format(", from %s", runs)
                     : intern_format(", from %s of %s to %s", runs,
                                     format_quantity(range.least, report->type.unit).text,
                                     format_quantity(range.most, report->type.unit).text);
}

void print_closing_message(const struct report *report, const struct output_name *name,
                           long runs_wanted)
{
    const char *output = name->of_all;
    size_t processes = report->profile->processes.count;
    const char *page = intern_format(
        "%.*s.html", (int)(strlen(output) - (ends_with(output, ".prof") ? strlen(".prof") : 0)),
        output);

    complain("wrote %s: %s of %s time in %zu process%s%s", name->path,
             format_quantity(report->total, report->type.unit).text,
             strcmp(report->type.type, "wall") == 0 ? "elapsed" : "CPU", processes,
             processes == 1 ? "" : "es", describe_runs(report, runs_wanted));
    /* A job may have thousands of ranks. */
    if (!name->is_first)
        return;
    print_costliest(report);
    print_notes(report, stderr);
    fprintf(stderr, "Next: symprof --html -o %s %s\n", shell_word(page), shell_word(output));
}
