#include "analysis/children_time.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/identity.h"
#include "util/numbers.h"

static void add_if_positive(int64_t *sum, int64_t value)
{
    *sum = saturating_add(*sum, value > 0 ? value : 0);
}

struct children_time find_children_time(const struct profile *profile, bool of_base)
{
    struct run {
        const struct process *root;
        int64_t waited_for, clocked, sampled;
    } *runs = xcalloc(profile->processes.count, sizeof(*runs));
    struct key_table ids = {0};
    struct children_time time = {0};

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < profile->processes.count; i++) {
            const struct process *process = &profile->processes.items[i];
            struct run *run = &runs[key_table_add(&ids, process->run, strlen(process->run), NULL)];

            if ((process->base == 1) != of_base || is_heap_record(process))
                continue;
            if (pass == 0 && process->root == 1) {
                run->root = process;
            } else if (pass == 1 && run->root && is_same_process(process, run->root)) {
                add_if_positive(&run->waited_for, process->child_cpu_ns);
            } else if (pass == 1) {
                add_if_positive(&run->clocked, process->cpu_ns);
                if (strcmp(process->clock, "wall") != 0)
                    add_if_positive(&run->sampled, process->sampled_ns);
            }
        }
    }
    for (const struct run *run = runs; run < runs + key_table_count(&ids); run++) {
        add_if_positive(&time.unclocked, run->waited_for - run->clocked);
        add_if_positive(&time.unsampled, run->waited_for - MAX(run->clocked, run->sampled));
    }
    key_table_release(&ids);
    free(runs);
    return time;
}
