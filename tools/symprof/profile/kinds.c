#include "profile/kinds.h"

#include <stdlib.h>
#include <sys/param.h>

#include "profile/heap.h"
#include "profile/identity.h"

enum kind kind_of_type(struct value_type type)
{
    return heap_type_of(type) < HEAP_TYPES ? HEAP_KIND : TIME_KIND;
}

static enum kind other_kind(enum kind kind)
{
    return kind == HEAP_KIND ? TIME_KIND : HEAP_KIND;
}

uint32_t default_type_of_kind(const struct profile *profile, enum kind kind)
{
    uint32_t found = NO_ID;

    for (uint32_t i = 0; i < profile->types.count; i++) {
        if (kind_of_type(profile->types.items[i]) != kind)
            continue;
        found = i;
        if (profile->types.items[i].type == profile->default_type)
            break;
    }
    return found;
}

bool has_value_of_kind(const struct profile *profile, size_t sample, enum kind kind)
{
    for (size_t i = 0; i < profile->types.count; i++)
        if (sample_values(profile, sample)[i] && kind_of_type(profile->types.items[i]) == kind)
            return true;
    return false;
}

static bool has_kind(const struct profile *profile, enum kind kind)
{
    return default_type_of_kind(profile, kind) != NO_ID;
}

static bool has_type_of(const struct profile *profile, const struct profile *other, size_t type)
{
    return profile_find_type(profile, other->types.items[type]) != NO_ID;
}

static bool agree_on_default(const struct profile *a, const struct profile *b)
{
    return has_type_of(a, b, profile_default_type(b)) || has_type_of(b, a, profile_default_type(a));
}

static bool agree_on_each_kind(const struct profile *a, const struct profile *b)
{
    for (enum kind kind = 0; kind < KINDS; kind++)
        if (has_kind(a, kind) && has_kind(b, kind) &&
            !has_type_of(a, b, default_type_of_kind(b, kind)) &&
            !has_type_of(b, a, default_type_of_kind(a, kind)))
            return false;
    return true;
}

static bool has_records_for_its_samples(const struct profile *profile)
{
    return profile->processes.count || !profile->samples.count;
}

/* pprof's format has one period, which time needs. Blocks carry their own. */
static void take_header_of_kind(struct profile *sum, const struct profile *part, enum kind kind)
{
    if (kind == HEAP_KIND) {
        sum->default_type = part->default_type;
    } else {
        sum->period_type = part->period_type;
        sum->period = part->period;
    }
}

static void list_types(value_types *types, const struct profile *profile, enum kind kind)
{
    for (size_t i = 0; i < profile->types.count; i++)
        if (kind_of_type(profile->types.items[i]) == kind)
            ARRAY_PUSH(*types, profile->types.items[i]);
}

bool merge_types(struct profile *sum, const struct profile *part, struct error *error)
{
    bool joins_kinds = (sum->processes.count || part->processes.count) &&
                       has_records_for_its_samples(sum) && has_records_for_its_samples(part);
    bool adds[KINDS];
    value_types types = {0};

    if (joins_kinds ? !agree_on_each_kind(sum, part) : !agree_on_default(sum, part))
        return fail(error, "it measures %s, but the profiles before it measure %s",
                    profile_type_names(part), profile_type_names(sum));
    for (enum kind kind = 0; kind < KINDS; kind++) {
        adds[kind] = joins_kinds && has_kind(part, kind) && !has_kind(sum, kind);
        if (adds[kind])
            take_header_of_kind(sum, part, kind);
    }
    if (adds[TIME_KIND])
        list_types(&types, part, TIME_KIND);
    for (size_t i = 0; i < sum->types.count; i++)
        if (has_type_of(part, sum, i) ||
            (joins_kinds && !has_kind(part, kind_of_type(sum->types.items[i]))))
            ARRAY_PUSH(types, sum->types.items[i]);
    if (adds[HEAP_KIND])
        list_types(&types, part, HEAP_KIND);
    profile_set_types(sum, types);
    return true;
}

struct record_key {
    uint64_t is_base, pid, name;
};

static struct record_key key_of_process(const struct process *process)
{
    return (struct record_key){process->base == 1, (uint64_t)process->pid,
                               (uintptr_t)process_identity(process)};
}

static struct record_key key_of_run(const struct process *process)
{
    return (struct record_key){process->base == 1, 0, (uintptr_t)process->run};
}

static void add_key(struct key_table *table, struct record_key key)
{
    key_table_add(table, &key, sizeof(key), NULL);
}

static bool has_key(const struct key_table *table, struct record_key key)
{
    return key_table_find(table, &key, sizeof(key)) != NO_ID;
}

/* A record from a run in which no process has one of `kind`; or NULL. Each kind has run ids of its
 * own, so only a process shows that two runs are one. */
static const struct process *find_run_without(const struct profile *profile, enum kind kind)
{
    const struct process *all = profile->processes.items, *found = NULL;
    size_t count = profile->processes.count;
    struct key_table processes = {0}, runs = {0};

    for (size_t i = 0; i < count; i++)
        if (kind_of_record(&all[i]) == kind)
            add_key(&processes, key_of_process(&all[i]));
    for (size_t i = 0; i < count; i++)
        if (has_key(&processes, key_of_process(&all[i])))
            add_key(&runs, key_of_run(&all[i]));
    for (size_t i = 0; !found && i < count; i++)
        if (!has_key(&runs, key_of_run(&all[i])))
            found = &all[i];
    key_table_release(&processes);
    key_table_release(&runs);
    return found;
}

static void keep_records(struct profile *profile, enum kind kind)
{
    bool *is_gone = xcalloc(profile->processes.count, sizeof(*is_gone));

    for (size_t i = 0; i < profile->processes.count; i++)
        is_gone[i] = kind_of_record(&profile->processes.items[i]) != kind;
    profile_remove_processes(profile, is_gone);
    free(is_gone);
}

void keep_kind(struct profile *profile, enum kind kind)
{
    int64_t interval = 0;

    if (has_kind(profile, other_kind(kind))) {
        value_types types = {0};

        list_types(&types, profile, kind);
        profile_set_types(profile, types);
        profile_remove_empty_samples(profile);
    }
    if (profile->default_type && profile->processes.count)
        profile->default_type = profile->types.items[profile_default_type(profile)].type;
    keep_records(profile, kind);
    for (size_t i = 0; i < profile->processes.count; i++)
        interval = MAX(interval, profile->processes.items[i].heap_interval);
    if (interval)
        profile_set_heap_period(profile, interval);
}

bool keep_whole_kinds(struct profile *profile, struct error *error)
{
    if (!has_kind(profile, TIME_KIND) || !has_kind(profile, HEAP_KIND)) {
        keep_kind(profile, has_kind(profile, HEAP_KIND) ? HEAP_KIND : TIME_KIND);
        return true;
    }

    const struct process *of_time = find_run_without(profile, HEAP_KIND);
    const struct process *of_heap = find_run_without(profile, TIME_KIND);

    if (of_time && of_heap)
        return fail(error,
                    "%s measures time and %s the heap. They can be read together only if they are "
                    "of one run, and on one side of a comparison",
                    of_time->path, of_heap->path);
    if (of_time || of_heap)
        keep_kind(profile, of_time ? TIME_KIND : HEAP_KIND);
    return true;
}
