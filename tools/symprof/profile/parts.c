#include "profile/parts.h"

#include <sys/param.h>

#include "profile/facts.h"
#include "util/numbers.h"

static int64_t sum_of_known(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? MAX(a, b) : MIN(saturating_add(a, b), MAX_FACT);
}

static int64_t mean_delivered(const struct process *a, const struct process *b)
{
    double weight_a = a->delivered > 0 ? (double)a->sampled_ns : 0;
    double weight_b = b->delivered > 0 ? (double)b->sampled_ns : 0;

    if (weight_a + weight_b <= 0)
        return MAX(a->delivered, b->delivered);
    return saturating_round((weight_a * (double)a->delivered + weight_b * (double)b->delivered) /
                            (weight_a + weight_b));
}

void process_join_part(struct process *process, const struct process *part)
{
    /* The stretches of a process have no numbers. */
    bool by_time = part->last_part == process->last_part;
    bool is_earlier =
        by_time ? part->time_ns < process->time_ns : part->first_part < process->first_part;
    bool is_later = by_time ? part->time_ns + part->wall_ns >= process->time_ns + process->wall_ns
                            : part->last_part > process->last_part;
    const struct process *earliest = is_earlier ? part : process;
    const struct process *latest = is_later ? part : process;
    const struct process *other = latest == part ? process : part;
    const struct process *peaked = latest->peak_ns >= 0 ? latest : other;
    struct process joined = *latest;

    process_inherit_facts(&joined, other);
    joined.first_part = earliest->first_part;
    joined.time_ns = earliest->time_ns;
    joined.monotonic_ns = earliest->monotonic_ns;
    joined.timeline_ns = earliest->timeline_ns;
    joined.origin_ns = earliest->origin_ns;
    joined.dropped_until_ns = MAX(process->dropped_until_ns, part->dropped_until_ns);
    if (peaked->peak_ns >= 0)
        joined.peak_ns =
            MIN(peaked->peak_ns + MAX(peaked->time_ns - earliest->time_ns, 0), MAX_FACT);
    joined.delivered = mean_delivered(process, part);
    joined.unsaved_children = MAX(process->unsaved_children, part->unsaved_children);
    joined.parts_read = sum_of_known(process->parts_read, part->parts_read);
    joined.cpu_ns = sum_of_known(process->cpu_ns, part->cpu_ns);
    joined.wall_ns = sum_of_known(process->wall_ns, part->wall_ns);
    joined.child_cpu_ns = sum_of_known(process->child_cpu_ns, part->child_cpu_ns);
    joined.sampled_ns = sum_of_known(process->sampled_ns, part->sampled_ns);
    joined.stackless_ns = sum_of_known(process->stackless_ns, part->stackless_ns);
    *process = joined;
}
