#include "views/text/wait_text.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/deadlocks.h"
#include "analysis/figures.h"
#include "analysis/totals.h"
#include "util/printable.h"
#include "util/text.h"
#include "views/text/caller_place.h"

enum {
    DEFAULT_ENTRIES = 10,
    MAX_LINES = 5,
    MAX_CALLERS = 2,
    MAX_FRAMES = 16,
    LONGEST_NAME = 60,
};

size_t entries_shown(const struct report *report, size_t count)
{
    int64_t wanted = report->options->node_count;
    size_t limit = wanted < 0 ? DEFAULT_ENTRIES : (size_t)wanted;

    return report->options->trim && limit && limit < count ? limit : count;
}

void print_entries_left(size_t left, const char *what, FILE *out)
{
    if (left)
        fprintf(out, "\nNot shown: %zu more %s%s. To see all, add --nodecount=0.\n", left, what,
                left == 1 ? "" : "s");
}

static size_t within(const struct report *report, size_t count, size_t limit)
{
    return report->options->trim && count > limit ? limit : count;
}

const char *moment_text(int64_t time_ns)
{
    return intern_format("%.3fs", time_ns > 0 ? (double)time_ns / 1e9 : 0);
}

/* Of a run of library frames, its two ends say what was called and what it came to. */
static bool is_worth_showing(const call_path *stack, size_t i, size_t last_own)
{
    return i <= last_own && (!i || stack->items[i].is_own || stack->items[i + 1].is_own);
}

void print_stack(const struct report *report, const call_path *stack, FILE *out)
{
    size_t last_own = stack->count, shown = 0;
    bool is_skipping = false;

    for (size_t i = 0; i < stack->count && report->options->trim; i++)
        last_own = stack->items[i].is_own ? i : last_own;
    for (size_t i = 0; i < stack->count && i <= last_own; i++) {
        bool skips = (last_own < stack->count && !is_worth_showing(stack, i, last_own)) ||
                     within(report, shown + 1, MAX_FRAMES) == shown;

        if (skips && !is_skipping)
            fputs("      ...\n", out);
        is_skipping = skips;
        if (skips)
            continue;
        fputs("      ", out);
        print_caller_place(&stack->items[i], out);
        fputc('\n', out);
        shown++;
    }
}

static void print_path(const call_path *path, FILE *out)
{
    if (!path->count)
        fputs("unknown code", out);
    for (size_t i = 0; i < path->count && i <= MAX_CALLERS; i++) {
        if (i)
            fprintf(out, " < %s", printable_within(path->items[i].name, LONGEST_NAME));
        else
            print_caller_place(&path->items[i], out);
    }
}

static void print_share(const struct report *report, int64_t value, int64_t whole, FILE *out)
{
    fprintf(out, "%12s %6s  ", format_value(report, value).text, format_percent(value, whole).text);
}

/* Such as "asleep", to stand after a thread's name. */
static const char *doing_text(const char *wait)
{
    static const char *const texts[] = {
        [WAITS_FOR_LOCK] = "waiting for a lock",
        [WAITS_FOR_CONDITION] = "waiting for a condition",
        [WAITS_FOR_SLEEP] = "asleep",
        [WAITS_FOR_CHILD] = "waiting for a child",
        [WAITS_FOR_DISK] = "waiting for the disk",
        [WAITS_FOR_NETWORK] = "waiting for the network",
        [WAITS_FOR_PIPE] = "waiting for a pipe",
        [WAITS_FOR_POLLING] = "polling",
        [WAITS_FOR_CPU] = "waiting for a core",
        [WAITS_FOR_OTHER] = "blocked",
        [NOT_WAITING] = "running",
    };

    return texts[wait_kind_named(wait)];
}

static const char *threads_text(const struct activity_share *activity)
{
    if (activity->tid)
        return printable(describe_thread(activity->thread, activity->tid));
    return *activity->thread ? intern_format("%s threads", printable(activity->thread))
                             : "several threads";
}

static void print_holder(const struct activity_share *holder, FILE *out)
{
    fprintf(out, "%s, ", threads_text(holder));
    if (holder->absence) {
        fprintf(out, "which %s", holder->absence);
        return;
    }
    fputs(holder->wait ? doing_text(holder->wait) : "doing various things", out);
    if (holder->path.count) {
        fputs(holder->wait ? " in " : " under ", out);
        print_path(&holder->path, out);
    }
    if (*holder->through)
        fprintf(out, ", through %s", printable_within(holder->through, LONGEST_NAME));
}

static void print_waiter(const struct activity_share *waiter, FILE *out)
{
    print_path(&waiter->path, out);
}

static void print_activities(const struct report *report, const activity_list *list, int64_t whole,
                             void (*print)(const struct activity_share *, FILE *), FILE *out)
{
    size_t shown = within(report, list->count, MAX_LINES);
    int64_t rest = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (i >= shown) {
            rest += list->items[i].value;
            continue;
        }
        print_share(report, list->items[i].value, whole, out);
        print(&list->items[i], out);
        fputc('\n', out);
    }
    if (shown < list->count) {
        print_share(report, rest, whole, out);
        fprintf(out, "%zu more\n", list->count - shown);
    }
}

void print_waiters(const struct report *report, const activity_list *waiters, int64_t whole,
                   FILE *out)
{
    if (waiters->count)
        fputs("  Waited for at:\n", out);
    print_activities(report, waiters, whole, print_waiter, out);
}

void print_holders(const struct report *report, const struct holders *holders, int64_t whole,
                   FILE *out)
{
    if (!holders->known.count) {
        if (holders->unknown)
            fprintf(out, "  The holder is unknown: %s.\n", holders->why_unknown);
        return;
    }
    fprintf(out, "  Held meanwhile by%s:\n",
            holders->is_blurred ? " (each thread's work during all waits, not just those chosen)"
                                : "");
    print_activities(report, &holders->known, whole, print_holder, out);
    if (holders->unknown) {
        print_share(report, holders->unknown, whole, out);
        fprintf(out, "unknown: %s\n", holders->why_unknown);
    }
}

void print_lock_summary(const struct report *report, const struct contended_lock *lock, FILE *out)
{
    fputs(printable(lock->name), out);
    if (lock->instances > 1 && lock->labels.count > 1)
        fprintf(out, " (%" PRIu32 " locks)", lock->instances);
    else if (lock->instances > 1 && !lock->pid)
        fprintf(out, " in %" PRIu32 " processes", lock->instances);
    else if (lock->pid && !report->is_comparison && side_totals(report, false).processes > 1)
        fprintf(out, " in process %" PRId64, lock->pid);
    fprintf(out, ": %s%s (%s) lost", format_cost(report, lock->cost).text,
            format_error(report, lock->cost).text,
            format_percent(lock->cost.value, report->total).text);
    if (report->is_comparison)
        fprintf(out, ", from %s to %s", format_value(report, lock->cost.base).text,
                format_value(report, cost_now(lock->cost)).text);
    else
        fprintf(out, " by %" PRIu32 " thread%s", lock->threads, lock->threads == 1 ? "" : "s");
    if (lock->longest_ns)
        fprintf(out, "; longest wait %s, at %s", format_duration(lock->longest_ns).text,
                moment_text(lock->longest_start_ns));
    fputc('\n', out);
}

void print_series_summary(const struct stall_series *series, const char *noun, FILE *out)
{
    const struct stall *stalls = series->stalls.items;
    const struct activity_share *holder = series->holders.known.items;
    size_t count = series->recurring ? series->recurring : series->stalls.count;

    fprintf(out, "%zu %s%s of ", count, noun, count == 1 ? "" : "s");
    if (series->recurring)
        fprintf(out, "about %s, one every %s", format_duration(stalls[count / 2].length_ns).text,
                format_duration(series->interval_ns).text);
    else
        fprintf(out, "%s%s", count > 1 ? "up to " : "", format_duration(stalls->length_ns).text);
    if (count < series->stalls.count)
        fprintf(out, ", and %zu shorter", series->stalls.count - count);
    fprintf(out, ": %s",
            *series->lock ? intern_format("waiting for %s", printable(series->lock))
                          : doing_text(series->wait));
    if (holder && holder->path.count && holder->value > series->holders.unknown) {
        fprintf(out, ", held by %s in %s", threads_text(holder),
                printable_within(holder->path.items[0].name, LONGEST_NAME));
    } else {
        size_t own = 0;

        while (own < series->stack.count && !series->stack.items[own].is_own)
            own++;
        if (own < series->stack.count)
            fprintf(out, " in %s", printable_within(series->stack.items[own].name, LONGEST_NAME));
    }
    fputc('\n', out);
}
