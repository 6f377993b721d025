#include "profile/stretches.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/heap.h"
#include "profile/identity.h"
#include "profile/inheritance.h"
#include "profile/merge.h"
#include "profile/timeline.h"
#include "util/numbers.h"

const char *stream_name(enum stream stream)
{
    static const char *const names[STREAMS] = {"cpu", "wall", "heap"};

    return names[stream];
}

static void zero_blocks_in_use(struct profile *profile)
{
    for (enum heap_type type = INUSE_OBJECTS; type < HEAP_TYPES; type++) {
        uint32_t column = index_of_heap_type(profile, type);

        for (size_t i = 0; column != NO_ID && i < profile->samples.count; i++) {
            profile->magnitude -= (uint64_t)llabs(sample_values(profile, i)[column]);
            sample_values(profile, i)[column] = 0;
        }
    }
}

void forget_blocks_in_use(struct profile *profile)
{
    if (index_of_heap_type(profile, INUSE_SPACE) == NO_ID)
        return;
    zero_blocks_in_use(profile);
    profile_remove_empty_samples(profile);
}

static bool has_snapshot(const struct profile *profile)
{
    uint32_t column = index_of_heap_type(profile, INUSE_SPACE);

    for (size_t i = 0; column != NO_ID && i < profile->samples.count; i++)
        if (sample_values(profile, i)[column])
            return true;
    return false;
}

/* For each of the stretch's records, the sum's record of that process, or NO_ID. */
static uint32_t *match_records(struct stretch_sum *sum, const struct profile *stretch)
{
    uint32_t *joins = xcalloc(stretch->processes.count, sizeof(*joins));

    for (size_t i = 0; i < stretch->processes.count; i++) {
        const struct process *process = &stretch->processes.items[i];
        uint64_t key[] = {(uintptr_t)process->run, (uint64_t)process->pid,
                          (uintptr_t)process_identity(process), (uintptr_t)process->executable};
        bool added;
        uint32_t id = key_table_add(&sum->records, key, sizeof(key), &added);

        joins[i] = added ? NO_ID : id;
    }
    return joins;
}

bool stretch_sum_take(struct stretch_sum *sum, struct profile *stretch, struct error *error)
{
    int64_t end_ns = saturating_add(MAX(stretch->time_ns, 0), MAX(stretch->duration_ns, 0));
    bool is_snapshot = has_snapshot(stretch);

    if (!stretch->types.count)
        return true;
    if (stretch->magnitude > MAX_MAGNITUDE - sum->profile.magnitude) {
        profile_release(stretch);
        return fail(error, "the values add up to more than the limit of 2^61");
    }
    if (is_snapshot && end_ns > sum->snapshot_ns) {
        zero_blocks_in_use(&sum->profile);
        sum->snapshot_ns = end_ns;
    } else if (is_snapshot && end_ns < sum->snapshot_ns) {
        zero_blocks_in_use(stretch);
    }
    sum->end_ns = MAX(sum->end_ns, end_ns);
    mark_identities(stretch);

    uint32_t *joins = match_records(sum, stretch);
    struct merge_rules rules = {.keep_labels = !sum->drops_labels, .joins = joins};
    bool ok = profile_merge(&sum->profile, stretch, &rules, error);
    free(joins);
    return ok;
}

bool stretch_sum_add(struct stretch_sum *sum, const struct profile *stretch, struct error *error)
{
    struct profile copy = {0};
    bool ok = !stretch->types.count ||
              (profile_copy(&copy, stretch, error) && stretch_sum_take(sum, &copy, error));

    profile_release(&copy);
    return ok;
}

/* Otherwise all the workers that have come and gone would seem to be resident together. */
static void forget_memory_of_ended(struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];

        if (strcmp(process->end, END_WENT_ON) != 0)
            process->resident = process->resident_anonymous = process->resident_peak =
                process->profiler_memory = 0;
    }
}

void stretch_sum_finish(struct stretch_sum *sum, struct profile *profile)
{
    *profile = sum->profile;
    sum->profile = (struct profile){0};
    if (profile->types.count) {
        profile->duration_ns = sum->end_ns - profile->time_ns;
        if (sum->snapshot_ns)
            profile_remove_empty_samples(profile);
        forget_memory_of_ended(profile);
        count_inherited_blocks_once(profile);
        label_namespaces(profile);
        timeline_settle(profile);
    }
    stretch_sum_release(sum);
}

void stretch_sum_release(struct stretch_sum *sum)
{
    profile_release(&sum->profile);
    key_table_release(&sum->records);
    *sum = (struct stretch_sum){.drops_labels = sum->drops_labels};
}
