#include "analysis/diagnose_waits.h"

#include <stdlib.h>

#include "analysis/deadlocks.h"
#include "analysis/figures.h"
#include "analysis/idle_threads.h"
#include "analysis/notes.h"
#include "analysis/wait_split.h"

enum { MAX_DEADLOCK_NOTES = 3, NOTICEABLE_STARVATION_NS = 100000000 };

static void note_deadlocks(struct report *report, const struct totals *totals,
                           const struct wait_labels *labels)
{
    deadlock_list deadlocks = find_deadlocks(report, labels, totals->of_base);

    for (size_t i = 0; i < deadlocks.count && i < MAX_DEADLOCK_NOTES; i++)
        add_note(report, totals, "%s%s", deadlocks.items[i].sentence,
                 report->options->lists_waits ? "" : " --locks shows the stacks.");
    if (deadlocks.count > MAX_DEADLOCK_NOTES)
        add_note(report, totals, "There are %zu deadlocks in all, which --locks lists.",
                 deadlocks.count);
    deadlocks_release(&deadlocks);
}

static void note_starvation(struct report *report, const struct totals *totals,
                            const struct wait_labels *labels)
{
    struct wait_split split = split_waits(report, labels, totals->of_base);
    int64_t starved = split.values[WAITS_FOR_CPU], ready = starved + split.values[NOT_WAITING];

    if (is_of_wall_time(report) && starved >= NOTICEABLE_STARVATION_NS && starved >= ready / 4)
        add_note(report, totals,
                 "Threads had no core for %s of the time that they were ready to run (%s of %s), "
                 "so the program is less CPU-bound than it looks. It has more busy threads than "
                 "cores, shares the machine, or is held to a CPU quota. To leave that time out, "
                 "add --tagignore=wait=cpu.",
                 format_percent(starved, ready).text, format_duration(starved).text,
                 format_duration(ready).text);
}

static void note_idle_threads(struct report *report, const struct totals *totals,
                              const struct wait_labels *labels)
{
    bool *is_idle = find_idle_threads(report, labels);
    struct key_table threads = {0};
    int64_t idle = 0, all = 0;

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        uint32_t thread = labels->sets[sample->labels].thread;

        all += sample->is_base ? 0 : sample->cost.value;
        if (!sample->is_base && is_idle[thread]) {
            idle += sample->cost.value;
            key_table_add(&threads, &thread, sizeof(thread), NULL);
        }
    }

    size_t count = key_table_count(&threads);
    if (idle > all / 2 && idle < all)
        add_note(report, totals,
                 "%s of the time belongs to %zu thread%s that did next to nothing but wait. To "
                 "leave such threads out, add --no-idle.",
                 format_percent(idle, all).text, count, count == 1 ? "" : "s");
    key_table_release(&threads);
    free(is_idle);
}

void diagnose_waits(struct report *report, const struct totals *totals)
{
    struct wait_labels labels;

    if (!totals->is_wall_time)
        return;
    wait_labels_read(&labels, report->profile);
    note_deadlocks(report, totals, &labels);
    note_starvation(report, totals, &labels);
    if (!totals->of_base && !report->options->lists_waits)
        note_idle_threads(report, totals, &labels);
    wait_labels_release(&labels);
}
