#include "analysis/culprits.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analysis/programs.h"
#include "profile/identity.h"
#include "util/numbers.h"
#include "util/text.h"

struct culprits find_culprits(const struct report *report, const struct totals *totals,
                              process_test *test)
{
    const struct profile *profile = report->profile;
    struct culprits found = {0};
    int64_t own = 0, all = 0;
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int64_t sampled = process_weight(process);

        if (!is_on_side(report, process, totals->of_base))
            continue;
        all = saturating_add(all, sampled);
        if (!test(profile, process))
            continue;
        count++;
        found.matters |= process->root == 1 && (sampled || profile->processes.count == 1);
        own = saturating_add(own, sampled);
        found.time_ns = saturating_add(found.time_ns, MAX(sampled, process->cpu_ns));
        if (!found.busiest || sampled > process_weight(found.busiest))
            found.busiest = process;
    }
    if (found.busiest)
        found.names = intern_format(
            "process %" PRId64 "%s%s%s", found.busiest->pid,
            *found.busiest->program ? intern_format(" (%s)", found.busiest->program) : "",
            namespace_phrase(found.busiest->namespace_label),
            count > 1 ? intern_format(" and %zu more", count - 1) : "");
    found.all_sampled_ns = all;
    found.share = format_percent(own, all);
    found.stands_out = found.matters || (count && own >= all / 10);
    found.matters |= count && own >= all / 100;
    return found;
}

bool has_unsaved_children(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->unsaved_children > 0;
}
