#include "input/base_processes.h"

#include "profile/merge.h"

typedef bool process_test(const struct process *process, const void *context);

static struct key_table pids_where(const struct profile *profile, process_test *test,
                                   const void *context)
{
    struct key_table pids = {0};

    for (size_t i = 0; i < profile->processes.count; i++)
        if (!test || test(&profile->processes.items[i], context))
            key_table_add(&pids, &profile->processes.items[i].pid, sizeof(int64_t), NULL);
    return pids;
}

static size_t count_pids(const struct profile *profile)
{
    struct key_table pids = pids_where(profile, NULL, NULL);
    size_t count = key_table_count(&pids);

    key_table_release(&pids);
    return count;
}

static bool is_listed(const struct process *process, const void *pids)
{
    return key_table_find(pids, &process->pid, sizeof(process->pid)) != NO_ID;
}

static bool runs_a_program_of(const struct process *process, const void *context)
{
    const struct profile *other = context;

    for (size_t i = 0; i < other->processes.count; i++)
        if (other->processes.items[i].program == process->program)
            return true;
    return false;
}

bool add_base_processes(struct profile *sum, struct profile *base, const struct key_table *pids,
                        struct error *error)
{
    struct key_table chosen = pids_where(base, is_listed, pids);
    struct merge_rules rules = {.as_base = true, .keep_labels = true, .pids = &chosen};
    bool ok = true;

    if (count_pids(base) <= 1) {
        rules.pids = NULL;
    } else if (!key_table_count(&chosen)) {
        chosen = pids_where(base, runs_a_program_of, sum);
        ok = key_table_count(&chosen) == count_pids(sum) ||
             fail(error, "--pid names no process of the base, and it is not clear which to compare "
                         "with. Add its pid, which --tags on the base lists");
    }
    if (ok && !profile_merge(sum, base, &rules, error))
        ok = fail(error, "the base: %s", error->text);
    profile_release(base);
    key_table_release(&chosen);
    return ok;
}
