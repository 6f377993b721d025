/* --stalls: the longest unbroken waits of threads that otherwise work. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/deadlocks.h"
#include "analysis/figures.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/text/wait_text.h"
#include "views/views.h"

enum { MAX_TIMES = 8, MAX_ASIDES = 3 };

static int earliest_first(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(((const struct stall *)left)->start_ns, ((const struct stall *)right)->start_ns);
}

/* The longest, in the order in which they happened. */
static void print_times(const struct report *report, const struct stall_series *series, FILE *out)
{
    size_t count = series->stalls.count;
    size_t shown = report->options->trim ? MIN(count, MAX_TIMES) : count;
    struct stall *stalls = xcalloc(shown, sizeof(*stalls));

    for (size_t i = 0; i < shown; i++)
        stalls[i] = series->stalls.items[i];
    sort_items(stalls, shown, sizeof(*stalls), earliest_first, NULL);
    fprintf(out, "%12s %10s  threads\n", "at", "length");
    for (const struct stall *stall = stalls; stall < stalls + shown; stall++) {
        fprintf(out, "%12s %10s  %s", moment_text(stall->start_ns),
                format_duration(stall->length_ns).text,
                printable(describe_thread(stall->thread, stall->tid)));
        if (stall->threads > 1)
            fprintf(out, " and %" PRIu32 " more", stall->threads - 1);
        if (stall->holder_tid)
            fprintf(out, ", for thread %" PRId64, stall->holder_tid);
        fputc('\n', out);
    }
    if (shown < count)
        fprintf(out, "%12s and %zu that were no longer\n", "", count - shown);
    free(stalls);
}

static void print_series(const struct report *report, const struct stall_series *series, FILE *out)
{
    fputc('\n', out);
    print_series_summary(series, "stall", out);
    print_times(report, series, out);
    fputs("  Waiting in:\n", out);
    print_stack(report, &series->stack, out);
    print_holders(report, &series->holders, series->lost_ns, out);
    if (series->holder_stack.count) {
        fputs("  The holder's stack:\n", out);
        print_stack(report, &series->holder_stack, out);
    }
}

static size_t asides_shown(const struct report *report, size_t count)
{
    return report->options->trim ? MIN(count, MAX_ASIDES) : count;
}

/* What is no stall may still be what the reader is looking for. */
static void print_asides(const struct report *report, const struct waits *waits, FILE *out)
{
    if (waits->locks.count)
        fputs("\nWaits for locks, of any length (--locks has more):\n", out);
    for (size_t i = 0; i < asides_shown(report, waits->locks.count); i++) {
        fputs("  ", out);
        print_lock_summary(report, &waits->locks.items[i], out);
    }
    if (waits->pauses.count)
        fputs("\nThe longest waits that were taken to be ordinary, as for work to do:\n", out);
    for (size_t i = 0; i < asides_shown(report, waits->pauses.count); i++) {
        fputs("  ", out);
        print_series_summary(&waits->pauses.items[i], "wait", out);
    }
}

int view_stalls(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct waits waits;

    find_waits(&waits, report);
    if (!waits.has_events) {
        complain(
            "--stalls needs a timeline, which this profile lacks. symprof record keeps one, as "
            "does CPUPROFILE_TIMELINE=1; --locks works without");
        waits_release(&waits);
        return STATUS_ERROR;
    }
    print_header(report, out);

    size_t shown = entries_shown(report, waits.stalls.count);
    if (!shown)
        fprintf(out, "\nNo working thread stalled for %s or more%s.\n",
                format_duration(waits.shortest_stall_ns).text,
                report->filters.count ? ", under these filters" : "");
    for (size_t i = 0; i < shown; i++)
        print_series(report, &waits.stalls.items[i], out);
    print_entries_left(waits.stalls.count - shown, "cause", out);
    print_asides(report, &waits, out);
    waits_release(&waits);
    return STATUS_OK;
}
