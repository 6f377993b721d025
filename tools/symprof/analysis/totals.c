#include "analysis/totals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "format/metadata.h"
#include "profile/facts.h"
#include "profile/narrowing.h"
#include "util/numbers.h"

static bool has_label(const struct profile *profile, const struct sample *sample, const char *key,
                      const char *text)
{
    const struct label *label = profile_find_label(profile, sample->labels, key);

    return label && strcmp(label->text, text) == 0;
}

struct totals side_totals(const struct report *report, bool of_base)
{
    const struct profile *profile = report->profile;
    struct totals totals = {.of_base = of_base, .elapsed_ns = profile_elapsed_ns(profile, of_base)};
    bool in_nanoseconds = strcmp(report->type.unit, "nanoseconds") == 0;

    totals.is_stretch = stretch_of(profile, of_base).is_cut;
    totals.is_cpu_time = in_nanoseconds && strcmp(report->type.type, "cpu") == 0;
    totals.is_wall_time = !report->measure.heap && find_sample_type(profile, "wall") != NO_ID;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];

        if (sample->is_base != of_base)
            continue;
        int64_t value = llabs(sample_values(profile, i)[report->type_index]);

        totals.value += value;
        totals.has_heap = totals.has_heap || (report->measure.heap && is_heap_sample(profile, i));
        /* The others are samples of another of perf's events. */
        totals.count = saturating_add(totals.count, value ? sample_count(report, i) : 0);
        totals.lost += is_lost_time(profile, sample->stack) ? value : 0;
        totals.stackless += is_stackless_kernel_time(profile, sample->stack) ? value : 0;
        if (!has_label(profile, sample, LABEL_WAIT, WAIT_CPU)) {
            totals.user += has_label(profile, sample, LABEL_MODE, MODE_USER) ? value : 0;
            totals.kernel += has_label(profile, sample, LABEL_MODE, MODE_KERNEL) ? value : 0;
        }
        totals.running += has_label(profile, sample, LABEL_STATE, STATE_RUNNING) ? value : 0;
        totals.blocked += has_label(profile, sample, LABEL_STATE, STATE_BLOCKED) ? value : 0;
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (!is_on_side(report, process, of_base))
            continue;
        totals.processes++;
        totals.is_from_outside |= process->attached == 1;
        if (process->cpu_ns > 0 && !report->measure.heap)
            totals.cpu_ns = saturating_add(totals.cpu_ns, process->cpu_ns);
    }
    return totals;
}

struct run_range range_of_runs(const struct report *report, bool of_base)
{
    struct run_range range = {INT64_MAX, 0};

    for (size_t i = 0; i < report->runs.count; i++) {
        const struct run *run = &report->runs.items[i];

        if (run->of_base == of_base)
            range = (struct run_range){MIN(range.least, run->total), MAX(range.most, run->total)};
    }
    return range;
}

/* A job's other ranks, and the processes of a window, begin no run of their own. */
size_t count_recordings(const struct report *report, bool of_base)
{
    const struct profile *profile = report->profile;
    struct key_table ids = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (is_on_side(report, process, of_base) && process->root == 1 && process->rank <= 0 &&
            !*process->family)
            key_table_add(&ids, (const void *)&process->run, sizeof(process->run), NULL);
    }

    size_t count = key_table_count(&ids);
    key_table_release(&ids);
    return count;
}
