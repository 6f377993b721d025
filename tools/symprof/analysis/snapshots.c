#include "analysis/snapshots.h"

#include <stdlib.h>
#include <sys/param.h>

/* What only grows while a process is recorded. Dumps may follow each other within one tick. */
static double progress_of(const struct process *process)
{
    if (!is_heap_record(process))
        return (double)process->sampled_ns;
    return 1 + (double)MAX(process->wall_ns, 0) + (double)MAX(process->dump, 0);
}

bool is_earlier_snapshot(const struct report *report, bool of_base)
{
    const struct profile *profile = report->profile;
    /* For each recording of a process, the other side's time less this one's. */
    double *gains = xcalloc(profile->processes.count, sizeof(*gains));
    struct key_table recordings = {0};
    bool has_samples = false, is_contained = true;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        bool is_own = (process->base == 1) == of_base;
        uint64_t key[] = {(uintptr_t)process->run, (uint64_t)process->pid,
                          (uint64_t)process->time_ns, (uint64_t)process->monotonic_ns};

        if (!is_reported(report, process) || progress_of(process) <= 0)
            continue;
        gains[key_table_add(&recordings, key, sizeof(key), NULL)] +=
            is_own ? -progress_of(process) : progress_of(process);
        has_samples |= is_own;
        is_contained &= *process->run && process->time_ns > 0 && process->stretch_from_ns < 0;
    }
    for (size_t i = 0; i < key_table_count(&recordings); i++)
        is_contained &= gains[i] >= 0;
    key_table_release(&recordings);
    free(gains);
    return has_samples && is_contained;
}
