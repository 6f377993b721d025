#include "analysis/diagnose_heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/culprits.h"
#include "analysis/diagnose_endings.h"
#include "analysis/diagnose_faults.h"
#include "analysis/diagnose_resident.h"
#include "analysis/notes.h"
#include "analysis/own_code.h"
#include "util/numbers.h"
#include "util/text.h"

enum {
    NEARLY_NOTHING = 20,    /* what is in use, as a part of the peak */
    SMALL_HEAP = 256 << 10, /* below this, the runtimes' own blocks are most of any heap */
    ROUGH_ERROR = 4,        /* as a part of the value */
    INTERVALS_MISSABLE = 3, /* so many go by without a sample one time in twenty */
};

static bool missed_allocator(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->allocator_error;
}

static bool missed_calls(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->heap_missed > 0;
}

static void note_blind_spots(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find_culprits(report, totals, missed_allocator)).busiest)
        add_note(report, totals, "Allocations of %s are missing: %s%s", found.names,
                 found.busiest->allocator_error,
                 ends_with(found.busiest->allocator_error, ".") ? "" : ".");
    if ((found = find_culprits(report, totals, missed_calls)).busiest)
        add_note(report, totals,
                 "The figures of %s are too low: %" PRId64 " of its sampled calls could not be "
                 "recorded. Raise CPUPROFILE_MAX_MB, or record with a wider --heap-sample.",
                 found.names, found.busiest->heap_missed);
    if ((found = find_culprits(report, totals, has_unsaved_children)).busiest)
        add_note(report, totals,
                 "Children of %s left no profile: after it changed its user or root, they could "
                 "not create their files. Set HEAPPROFILE to a folder that this user can write, or "
                 "use symprof record --heap.",
                 found.names);
}

/* Without a peak to go by, much churn must not make a large heap look small. */
static bool has_little_left(const struct heap_totals *heap)
{
    int64_t peak = heap->bytes[HEAP_AT_PEAK], in_use = heap->bytes[HEAP_IN_USE];
    int64_t most = peak >= 0 ? peak : heap->bytes[HEAP_ALLOCATED];

    if (in_use <= 0)
        return !in_use && most > 0;
    return in_use <= most / NEARLY_NOTHING && most >= SMALL_HEAP &&
           (peak >= 0 || in_use < SMALL_HEAP);
}

static void note_emptiness(struct report *report, const struct totals *totals,
                           const struct heap_totals *heap)
{
    int64_t peak = heap->bytes[HEAP_AT_PEAK], allocated = heap->bytes[HEAP_ALLOCATED];

    if (!totals->has_heap && !find_culprits(report, totals, missed_allocator).busiest)
        add_note(report, totals, "The profile has no allocations. %s",
                 report->heap_sampling[totals->of_base].widest > 1
                     ? "The program may have allocated too little to be sampled: record it with "
                       "--heap-sample=1."
                     : "If the program takes its memory from mmap, record it with --heap-mmap or "
                       "HEAP_PROFILE_MMAP=1.");
    else if (report->measure.heap == HEAP_IN_USE && !report->is_comparison &&
             !report->options->lists_leaks && has_little_left(heap))
        add_note(
            report, totals, "This is only what was still in use, and %s had been freed. %s%s%s.",
            heap->bytes[HEAP_IN_USE] ? "nearly all" : "all",
            peak >= 0
                ? intern_format("--peak shows what held %s at the peak", format_size(peak).text)
                : "",
            peak >= 0 && allocated >= 0 ? ", and " : "",
            allocated >= 0 ? intern_format("--alloc_space%s what allocated %s in all",
                                           peak >= 0 ? "" : " shows", format_size(allocated).text)
                           : "");
}

static void note_peak(struct report *report, const struct totals *totals)
{
    if (report->measure.heap != HEAP_AT_PEAK)
        return;
    if (totals->processes > 1)
        add_note(report, totals,
                 "This is the sum of each process's own peak, and those need not have come at the "
                 "same moment. --pid shows one process.");
    if (report->heap_sampling[totals->of_base].widest > 1)
        add_note(report, totals,
                 "The peak is the highest of many estimates, so it may be a little too high. "
                 "--heap-sample=1 records it exactly.");
}

/* A comparison has a note of its own on errors. */
static void note_roughness(struct report *report, const struct totals *totals,
                           const struct heap_totals *heap)
{
    int64_t interval = report->heap_sampling[0].widest, value = llabs(report->selected.value);
    int64_t missable = saturating_round((double)interval * INTERVALS_MISSABLE);
    bool is_rough = cost_error(&report->noise, report->selected) > value / ROUGH_ERROR;
    /* What was not sampled has no row, and adds nothing to the error. */
    bool may_lack_much =
        (report->measure.counts_blocks ? heap->bytes[report->measure.heap] : value) / ROUGH_ERROR <
        missable;

    if (!report->is_comparison && interval > 1 && totals->has_heap && (is_rough || may_lack_much))
        add_note(report, totals,
                 "These figures rest on few sampled blocks, and code that accounts for less than "
                 "%s may be missing altogether. %s",
                 format_size(missable).text,
                 heap->largest ? "Record with a narrower --heap-sample; 1 records every block."
                               : "Have the profiler sample more often.");
}

/* The leaves of C++ and Rust programs are mostly containers, which say little. */
static void note_library_leaves(struct report *report, const struct totals *totals)
{
    const struct analysis_options *options = report->options;

    if (report->is_comparison || options->subject || options->lists_leaks || options->sort_by_cum)
        return;

    bool *is_own = find_own_frames(report);
    int64_t indirect = 0;

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        size_t depth = 0;

        while (depth < sample->depth && !is_own[sample->frames[depth]])
            depth++;
        indirect += depth && depth < sample->depth ? sample->cost.value : 0;
    }
    if (indirect > report->selected.value / 2 && report->selected.value > 0)
        add_note(report, totals,
                 "Libraries asked for %s of %s on behalf of your code. --callers=malloc shows "
                 "which of your lines called them.",
                 format_percent(indirect, report->total).text, report->measure.noun);
    free(is_own);
}

void diagnose_heap(struct report *report, const struct totals *totals)
{
    struct heap_totals heap = sum_heap(report, totals->of_base);

    diagnose_heap_endings(report, totals);
    diagnose_faults(report, totals);
    note_blind_spots(report, totals);
    note_emptiness(report, totals, &heap);
    note_peak(report, totals);
    note_roughness(report, totals, &heap);
    if (!totals->of_base)
        diagnose_resident(report, totals, &heap);
    if (report->measure.heap != HEAP_IN_USE || !has_little_left(&heap))
        note_library_leaves(report, totals);
}
