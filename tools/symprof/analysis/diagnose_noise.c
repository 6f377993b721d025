#include "analysis/diagnose_noise.h"

#include <sys/param.h>

#include "analysis/figures.h"
#include "analysis/notes.h"
#include "util/numbers.h"
#include "util/text.h"

enum { AMPLE_RUNS = 8 };  /* on both sides together */
enum { UNLIKE_RUNS = 3 }; /* the longest over the shortest */

static void note_summed_runs(struct report *report, const struct totals *totals)
{
    size_t new = count_recordings(report, false);
    size_t old = count_recordings(report, true);

    if (!report->snapshots &&
        ((new > 1 && report->run_counts[0] == 1) || (old > 1 && report->run_counts[1] == 1)))
        add_note(report, totals,
                 "The recordings were summed: %zu in the base and %zu new. If each is a run of the "
                 "same work, add --runs to compare their means and allow for noise.",
                 old, new);
}

static void note_unlike_runs(struct report *report, const struct totals *totals)
{
    for (int of_base = 0; !report->options->normalize && of_base <= 1; of_base++) {
        struct run_range range = range_of_runs(report, of_base);

        if (range.most / UNLIKE_RUNS > range.least)
            add_note(
                report, totals,
                "The %s runs range from %s to %s, which hides changes. Check that they did the "
                "same work: a first run may fill a cache, or use up its input.",
                of_base ? "base's" : "new", format_quantity(range.least, report->type.unit).text,
                format_quantity(range.most, report->type.unit).text);
    }
}

/* Whether one side's processes all began before any of the other's. */
static bool ran_in_batches(const struct profile *profile)
{
    int64_t first[2] = {INT64_MAX, INT64_MAX}, last[2] = {0, 0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        bool of_base = process->base == 1;

        if (process->time_ns > 0) {
            first[of_base] = MIN(first[of_base], process->time_ns);
            last[of_base] = MAX(last[of_base], process->time_ns);
        }
    }
    return last[0] && last[1] && (last[0] < first[1] || last[1] < first[0]);
}

static void note_batches(struct report *report, const struct totals *totals)
{
    if (report->noise.kind == NOISE_RUNS && !report->measure.heap &&
        ran_in_batches(report->profile))
        add_note(
            report, totals,
            "One side's runs all came before the other's, so a lasting change in the machine's "
            "load would pass for one in the program. On a shared machine, record the two "
            "builds in turns and compare with --runs.");
}

static void note_heap_snapshots(struct report *report, const struct totals *totals)
{
    int64_t interval = MAX(report->heap_sampling[0].widest, report->heap_sampling[1].widest);

    add_note(report, totals, "These are two snapshots of one run. They subtract exactly, to %s.%s",
             report->measure.heap == HEAP_ALLOCATED ? "what was allocated between them"
             : report->measure.heap == HEAP_IN_USE  ? "what was allocated or freed between them"
                                                    : "how the peak moved between them",
             interval > 1
                 ? intern_format(" Those blocks were sampled, so a change of %s may be off by "
                                 "20%%, and a smaller one by more.",
                                 format_size(saturating_round(100 * (double)interval)).text)
                 : "");
}

static void note_noise(struct report *report, const struct totals *totals)
{
    const char *machine =
        report->measure.heap ? "If the program's use of memory varies from run to run, record both "
                               "with symprof record --heap --repeat=5."
        : report->measure.is_contention
            ? "Contention varies from run to run: give several profiles on each side, with --runs."
            : "Machine noise (other load, clock speed, caches) comes on top: "
              "to allow for it, record both with symprof record --repeat=5.";
    const struct noise *noise = &report->noise;

    if (noise->kind == NOISE_NONE && report->measure.heap)
        note_heap_snapshots(report, totals);
    else if (noise->kind == NOISE_EXACT)
        add_note(report, totals, "Both profiles are exact, so there is no sampling error. %s",
                 machine);
    else if (noise->kind == NOISE_NONE)
        add_note(report, totals,
                 "These are two snapshots of one run. They subtract exactly, to the samples taken "
                 "between them, and say nothing about a change in speed.");
    else if (noise->kind == NOISE_RUNS)
        add_note(report, totals,
                 "The ± figures come from the spread between runs, at 95%% confidence for all rows "
                 "together; ~ marks a change within them.%s",
                 noise->base_runs + noise->new_runs < AMPLE_RUNS
                     ? " So few runs show only large changes: record five on each side."
                     : "");
    else if (noise->kind == NOISE_SAMPLING)
        add_note(report, totals,
                 "The ± figures are sampling error alone, at 95%% confidence; ~ marks a change "
                 "within them. %s",
                 machine);
    else
        add_note(report, totals,
                 "The profiles give no sample counts, so the sampling error is unknown. %s",
                 machine);
}

void diagnose_noise(struct report *report, const struct totals *totals)
{
    if (report->verdict == VERDICT_EMPTY)
        return;
    note_summed_runs(report, totals);
    note_unlike_runs(report, totals);
    note_noise(report, totals);
    note_batches(report, totals);
}
