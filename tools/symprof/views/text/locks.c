/* --locks: deadlocks, and each contended lock with its waiters and its holders. */
#include "analysis/deadlocks.h"
#include "analysis/figures.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/text/wait_text.h"
#include "views/views.h"

static void print_deadlock(const struct report *report, const struct deadlock *deadlock, FILE *out)
{
    size_t shown = entries_shown(report, deadlock->threads.count);

    fprintf(out, "\n%s\n", printable(deadlock->sentence));
    for (size_t i = 0; i < shown; i++) {
        const struct stuck_thread *thread = &deadlock->threads.items[i];

        fprintf(out, "  %s, for %s:\n", printable(describe_thread(thread->thread, thread->tid)),
                format_duration(thread->value).text);
        print_stack(report, &thread->stack, out);
    }
    print_entries_left(deadlock->threads.count - shown, "thread", out);
}

static void print_lock(const struct report *report, const struct contended_lock *lock, FILE *out)
{
    fputc('\n', out);
    print_lock_summary(report, lock, out);
    print_waiters(report, &lock->waiters, cost_now(lock->cost), out);
    print_holders(report, &lock->holders, cost_now(lock->cost), out);
    if (lock->stalls) {
        fputs("  ", out);
        print_series_summary(lock->stalls, "stall", out);
    }
}

static void print_locks(const struct report *report, const struct waits *waits, FILE *out)
{
    size_t shown = entries_shown(report, waits->locks.count);

    if (!waits->locks.count) {
        fprintf(out,
                "\nNo thread was seen waiting for a lock%s. One that spins counts as running.\n",
                report->filters.count ? ", under these filters" : "");
        return;
    }
    fprintf(out, "\n%s waiting for locks: %s%s (%s)\n",
            report->is_comparison ? "Change in the time lost" : "Time lost",
            format_cost(report, waits->lock_cost).text, format_error(report, waits->lock_cost).text,
            format_percent(waits->lock_cost.value, report->total).text);
    for (size_t i = 0; i < shown; i++)
        print_lock(report, &waits->locks.items[i], out);
    print_entries_left(waits->locks.count - shown, "lock", out);
    fputs(waits->has_events ? "\n--stalls says when the long waits were."
                            : "\nThe longest waits are unknown, since the profile has no timeline: "
                              "symprof record keeps one,\nas does CPUPROFILE_TIMELINE=1.",
          out);
    fputs("\nFor a profile of a lock's holders, use --tagfocus=held_lock=NAME in any other view.\n",
          out);
}

int view_locks(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct waits waits;

    find_waits(&waits, report);
    print_header(report, out);

    size_t shown = entries_shown(report, waits.deadlocks.count);
    for (size_t i = 0; i < shown; i++)
        print_deadlock(report, &waits.deadlocks.items[i], out);
    print_entries_left(waits.deadlocks.count - shown, "deadlock", out);
    print_locks(report, &waits, out);
    waits_release(&waits);
    return STATUS_OK;
}
