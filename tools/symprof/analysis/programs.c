#include "analysis/programs.h"

#include <string.h>
#include <sys/param.h>

#include "format/live.h"
#include "util/text.h"

static const char *name_of(const struct process *process)
{
    const char *file = base_name(process->executable);
    /* A login shell's begins with a dash. */
    const char *name = process->program + (process->program[0] == '-');
    bool was_cut = strlen(name) == LIVE_NAME_SIZE - 1 && starts_with(file, name);

    /* Some programs start their helpers as /proc/self/exe. */
    return intern(*file && (!*name || was_cut || strcmp(name, "exe") == 0) ? file : name);
}

int64_t process_weight(const struct process *process)
{
    return is_heap_record(process) ? MAX(process->resident_peak, 1) : MAX(process->sampled_ns, 0);
}

/* In elapsed time a parent that waits would weigh as much as its child. */
static double weight_of(const struct process *process, const struct key_table *parents)
{
    bool may_have_waited = strcmp(process->clock, "wall") == 0 &&
                           key_table_find(parents, &process->pid, sizeof(process->pid)) != NO_ID;

    return (double)MAX(may_have_waited ? process->cpu_ns : process_weight(process), 0);
}

static int busiest_first(const void *left, const void *right, void *unused)
{
    const struct program *a = left, *b = right;

    (void)unused;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->order, b->order);
}

program_list list_programs(const struct report *report, bool of_base)
{
    const struct profile *profile = report->profile;
    struct key_table parents = {0}, index = {0};
    program_list programs = {0};

    for (size_t i = 0; i < profile->processes.count; i++)
        key_table_add(&parents, &profile->processes.items[i].parent_pid, sizeof(int64_t), NULL);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        const char *key[] = {name_of(process), process->executable};

        if (!is_on_side(report, process, of_base) || !*key[0])
            continue;

        uint32_t id = key_table_add(&index, (const void *)key, sizeof(key), NULL);
        if (id >= programs.count)
            ARRAY_PUSH(programs, (struct program){key[0], key[1], 0, id});
        programs.items[id].weight += weight_of(process, &parents);
    }
    ARRAY_SORT(programs, busiest_first, NULL);
    key_table_release(&parents);
    key_table_release(&index);
    return programs;
}
