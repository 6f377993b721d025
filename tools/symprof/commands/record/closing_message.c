#include "commands/record/closing_message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/build.h"
#include "analysis/figures.h"
#include "analysis/heap_header.h"
#include "analysis/totals.h"
#include "profile/kinds.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/header_and_notes.h"
#include "views/text/wait_text.h"

enum { SUMMARY_ROWS = 5, SUMMARY_LOCKS = 3, SUMMARY_COLUMNS = 90 };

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

static void print_total(const struct report *report, const char *path, long runs_wanted)
{
    int64_t processes = side_totals(report, false).processes;
    const char *what = report->measure.heap                      ? "heap at the peak"
                       : strcmp(report->type.type, "wall") == 0  ? "elapsed time"
                       : strcmp(report->type.unit, "count") == 0 ? report->type.type
                                                                 : "CPU time";

    complain("wrote %s: %s%s %s in %" PRId64 " process%s%s", path,
             format_quantity(report->total, report->type.unit).text,
             what == report->type.type ? "" : " of", what, processes, processes == 1 ? "" : "es",
             describe_runs(report, runs_wanted));
}

static void print_heap_figures(struct report *report)
{
    struct totals totals = side_totals(report, false);

    report->header.count = 0;
    describe_heap(report, &totals);
    for (size_t i = 0; i < report->header.count; i++)
        fprintf(stderr, "%s\n", printable(report->header.items[i]));
    if (report->total)
        fputs("At the peak:\n", stderr);
}

static void print_command(const char *flag, const char *output, const char *purpose)
{
    fprintf(stderr, "      symprof --%-11s %s  # %s\n", flag, shell_word(output), purpose);
}

/* Leaves out the locks that cost under 1% of the time. */
static void print_waits(const struct report *report, const struct waits *waits)
{
    for (size_t i = 0; i < SUMMARY_LOCKS && i < waits->locks.count &&
                       waits->locks.items[i].cost.value >= report->total / 100;
         i++) {
        fputs("Lock ", stderr);
        print_lock_summary(report, &waits->locks.items[i], stderr);
    }
    if (waits->stalls.count)
        print_series_summary(&waits->stalls.items[0], "stall", stderr);
}

static void print_wait_commands(const char *output, const struct waits *waits)
{
    if (waits->locks.count)
        print_command("locks", output, "who waited for each lock, and who held it");
    if (waits->stalls.count)
        print_command("stalls", output, "when threads stood still, and why");
}

static void print_heap_commands(const char *output, const char *time_type)
{
    const char *const commands[][2] = {
        {"peak", "what held the most memory"},
        {"leaks", "what was never freed"},
        {"alloc_space", "what allocated the most"},
        {time_type, "where the time went"},
    };

    for (size_t i = 0; i < COUNT_OF(commands) && commands[i][0]; i++)
        print_command(commands[i][0], output, commands[i][1]);
}

static void print_next_commands(const char *output)
{
    const char *page = intern_format(
        "%.*s.html", (int)(strlen(output) - (ends_with(output, ".prof") ? strlen(".prof") : 0)),
        output);

    fprintf(stderr, "Next: symprof --html -o %s %s\n", shell_word(page), shell_word(output));
}

void print_closing_message(const struct profile *profile, const struct output_name *name,
                           long runs_wanted)
{
    uint32_t time = default_type_of_kind(profile, TIME_KIND);
    struct analysis_options of_time = ANALYSIS_OPTIONS_DEFAULT, of_heap = ANALYSIS_OPTIONS_DEFAULT;
    struct report time_report = {0}, heap_report = {0};
    struct waits waits = {0};
    struct error error;

    of_time.sample_index = time == NO_ID ? NULL : profile->types.items[time].type;
    of_heap.sample_index = "peak_space";

    bool has_time = time != NO_ID && report_build(&time_report, profile, &of_time, &error);
    bool has_heap = report_build(&heap_report, profile, &of_heap, &error);

    if (has_time || has_heap)
        print_total(has_time ? &time_report : &heap_report, name->path, runs_wanted);
    /* A job may have thousands of ranks. */
    if ((has_time || has_heap) && name->is_first) {
        if (has_heap)
            print_heap_figures(&heap_report);
        print_costliest(has_heap ? &heap_report : &time_report);
        if (has_time && can_find_waits(&time_report, &error))
            find_waits(&waits, &time_report);
        print_waits(&time_report, &waits);
        print_notes(has_heap ? &heap_report : &time_report, stderr);
        print_next_commands(name->of_all);
        print_wait_commands(name->of_all, &waits);
        if (has_heap)
            print_heap_commands(name->of_all, of_time.sample_index);
    }
    waits_release(&waits);
    report_release(&time_report);
    report_release(&heap_report);
}
