/* Samples do not say which blocks they are, only how many of each stack and size. So whatever an
 * ancestor holds of those is taken to be the same blocks. Any more are blocks that an ancestor has
 * freed: they count in the first descendant that holds them, and are credited to that ancestor so
 * that they do not count in the next. */
#include "profile/inheritance.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/ancestry.h"
#include "profile/heap.h"
#include "profile/identity.h"
#include "util/numbers.h"
#include "util/text.h"

static bool is_inherited(const struct profile *profile, size_t sample)
{
    return profile_find_label(profile, profile->samples.items[sample].labels, LABEL_INHERITED);
}

void read_fork_and_exec(struct profile *file)
{
    struct process *process = file->processes.items;
    bool has_execed = strcmp(process->end, END_EXEC) == 0;
    bool has_moved_on = strcmp(process->end, END_MOVED_ON) == 0;

    for (size_t i = 0; i < file->samples.count; i++) {
        bool inherited = is_inherited(file, i);

        if (inherited)
            process->forked = 1;
        for (size_t k = 0; (has_execed || has_moved_on) && k < file->types.count; k++) {
            enum heap_type type = heap_type_of(file->types.items[k]);

            if (type == INUSE_OBJECTS || type == INUSE_SPACE ||
                (type == PEAK_SPACE && (inherited || has_moved_on)))
                sample_values(file, i)[k] = 0;
        }
    }
    if (has_execed || has_moved_on)
        profile_remove_empty_samples(file);
}

/* A sample, by the process that holds it and by its stack and size. */
struct holding {
    uint32_t sample, holder, group;
    uint32_t record; /* that inherited it, or NO_ID for the process's own */
    uint64_t turn;
};

/* Of one holder and group: how much is counted so far, and the most that there can be. */
struct pool {
    int64_t counted, allocated;
};

struct estate {
    struct profile *profile;
    struct ancestry *ancestry;
    struct key_table holders, places, groups;
    ARRAY(uint32_t) forked_records; /* for each holder, or NO_ID */
    uint32_t *holder_of_record, *place_of_stack;
    ARRAY(struct holding) own, inherited;
    struct key_table pool_index;
    ARRAY(struct pool) pools;
    ARRAY(uint32_t) line; /* the pools of one record's ancestors, the nearest first */
};

struct holder_key {
    uint64_t is_base, pid, identity;
};

/* The programs that one process ran are one holder, as their samples cannot be told apart. */
static void number_holders(struct estate *estate)
{
    const struct profile *profile = estate->profile;

    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        struct holder_key key = {process->base == 1, (uint64_t)process->pid,
                                 (uintptr_t)process_identity(process)};
        uint32_t holder = key_table_add(&estate->holders, &key, sizeof(key), NULL);

        if (holder >= estate->forked_records.count)
            ARRAY_PUSH(estate->forked_records, NO_ID);
        if (is_heap_record(process) && process->forked == 1 && !estate->ancestry[i].is_alone)
            estate->forked_records.items[holder] = i;
        estate->holder_of_record[i] = holder;
    }
}

static uint32_t holder_of(const struct estate *estate, const struct sample *sample)
{
    const struct label *pid = profile_find_label(estate->profile, sample->labels, LABEL_PID);
    const struct label *identity =
        profile_find_label(estate->profile, sample->labels, IDENTITY_LABEL);
    struct holder_key key = {sample->is_base, pid ? (uint64_t)pid->number : 0,
                             (uintptr_t)(identity ? identity->text : intern(""))};

    return key_table_find(&estate->holders, &key, sizeof(key));
}

/* Addresses decide, since a saved file has names where a raw one has none. Generated code has a
 * mapping of its own in each process. */
static uint32_t place_of(struct estate *estate, uint32_t stack)
{
    if (estate->place_of_stack[stack] != NO_ID)
        return estate->place_of_stack[stack];

    size_t depth;
    const uint32_t *ids = profile_stack(estate->profile, stack, &depth);
    uint64_t(*key)[2] = xcalloc(depth, sizeof(*key));

    for (size_t i = 0; i < depth; i++) {
        const struct location *location = &estate->profile->locations.items[ids[i]];

        key[i][0] = location->address;
        if (!location_is_jit(estate->profile, location))
            key[i][1] = location->address ? location->mapping : ids[i];
    }
    estate->place_of_stack[stack] = key_table_add(&estate->places, key, depth * sizeof(*key), NULL);
    free(key);
    return estate->place_of_stack[stack];
}

static uint32_t group_of(struct estate *estate, const struct sample *sample)
{
    const struct label *size = profile_find_label(estate->profile, sample->labels, LABEL_BYTES);
    uint64_t key[] = {place_of(estate, sample->stack), size ? (uint64_t)size->number : 0,
                      profile_find_label(estate->profile, sample->labels, LABEL_KIND) != NULL};

    return key_table_add(&estate->groups, key, sizeof(key), NULL);
}

static bool is_settled(const struct process *process)
{
    return process->shared_space >= 0;
}

static int by_turn(const void *left, const void *right, void *unused)
{
    const struct holding *a = left, *b = right;

    (void)unused;
    if (a->turn != b->turn)
        return COMPARE(a->turn, b->turn);
    return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->sample, b->sample);
}

/* What a saved file has settled is counted first, and then ancestors before descendants. */
static void list_holdings(struct estate *estate)
{
    const struct profile *profile = estate->profile;

    for (uint32_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct holding holding = {i, holder_of(estate, sample), .record = NO_ID};

        if (holding.holder == NO_ID)
            continue;
        holding.group = group_of(estate, sample);
        if (!is_inherited(profile, i)) {
            ARRAY_PUSH(estate->own, holding);
        } else if ((holding.record = estate->forked_records.items[holding.holder]) != NO_ID) {
            holding.turn = (uint64_t)!is_settled(&profile->processes.items[holding.record]) << 32 |
                           estate->ancestry[holding.record].order;
            ARRAY_PUSH(estate->inherited, holding);
        }
    }
    ARRAY_SORT(estate->inherited, by_turn, NULL);
}

static uint32_t pool_of(struct estate *estate, uint32_t holder, uint32_t group)
{
    uint32_t key[] = {holder, group};
    uint32_t id = key_table_add(&estate->pool_index, key, sizeof(key), NULL);

    if (id >= estate->pools.count)
        ARRAY_PUSH(estate->pools, (struct pool){0});
    return id;
}

/* Ancestors that were not read share one pool, which is numbered after the holders. */
static void list_ancestors(struct estate *estate, uint32_t record, uint32_t group)
{
    estate->line.count = 0;
    while (record != NO_ID && estate->profile->processes.items[record].forked == 1) {
        const struct ancestry *own = &estate->ancestry[record];
        uint32_t holder = own->parent == NO_ID
                              ? (uint32_t)estate->forked_records.count + own->family
                              : estate->holder_of_record[own->parent];

        ARRAY_PUSH(estate->line, pool_of(estate, holder, group));
        record = own->parent;
    }
}

/* Returns how much of `held` is new, and credits that to the nearest who can have allocated it. */
static int64_t claim(struct estate *estate, const struct holding *holding, int64_t held)
{
    bool is_excess_already = is_settled(&estate->profile->processes.items[holding->record]);

    list_ancestors(estate, holding->record, holding->group);
    for (size_t i = 0; !is_excess_already && i < estate->line.count; i++)
        held -= MIN(held, estate->pools.items[estate->line.items[i]].counted);

    int64_t left = held;
    for (size_t i = 0; i < estate->line.count; i++) {
        struct pool *pool = &estate->pools.items[estate->line.items[i]];
        int64_t credit =
            i + 1 < estate->line.count ? MIN(left, MAX(pool->allocated - pool->counted, 0)) : left;

        pool->counted += credit;
        left -= credit;
    }
    return held;
}

static int64_t amount(const struct estate *estate, const struct holding *holding, uint32_t type)
{
    return MAX(sample_values(estate->profile, holding->sample)[type], 0);
}

/* These samples differ only in such labels as the thread, so each gives up the same share. Returns
 * how much they gave up. */
static int64_t keep_excess(struct estate *estate, const struct holding *holdings, size_t count,
                           uint32_t type)
{
    int64_t held = 0;

    for (size_t i = 0; i < count; i++)
        held += amount(estate, &holdings[i], type);

    int64_t shared = held - claim(estate, holdings, held), left = shared;
    for (size_t i = 0; i < count && left > 0; i++) {
        int64_t own = amount(estate, &holdings[i], type);
        int64_t share = MIN(own, saturating_round((double)own / (double)held * (double)left));

        sample_values(estate->profile, holdings[i].sample)[type] -= share;
        held -= own;
        left -= share;
    }
    return shared;
}

/* `shared`, unless NULL, gets what each record gave up. */
static void settle_type(struct estate *estate, enum heap_type level, enum heap_type total,
                        int64_t *shared)
{
    uint32_t type = index_of_heap_type(estate->profile, level);
    uint32_t allocated = index_of_heap_type(estate->profile, total);
    const struct holding *all = estate->inherited.items;

    if (type == NO_ID)
        return;
    for (size_t i = 0; i < estate->pools.count; i++)
        estate->pools.items[i] = (struct pool){0};
    for (size_t i = 0; i < estate->own.count; i++) {
        const struct holding *own = &estate->own.items[i];
        uint32_t pool = pool_of(estate, own->holder, own->group);

        estate->pools.items[pool].counted += amount(estate, own, type);
        estate->pools.items[pool].allocated +=
            allocated == NO_ID ? 0 : amount(estate, own, allocated);
    }
    for (size_t start = 0, end = 0; start < estate->inherited.count; start = end) {
        while (end < estate->inherited.count && all[end].record == all[start].record &&
               all[end].group == all[start].group)
            end++;

        int64_t given_up = keep_excess(estate, &all[start], end - start, type);
        if (shared)
            shared[all[start].record] += given_up;
    }
}

static void estate_release(struct estate *estate)
{
    free(estate->ancestry);
    key_table_release(&estate->holders);
    key_table_release(&estate->places);
    key_table_release(&estate->groups);
    key_table_release(&estate->pool_index);
    free(estate->forked_records.items);
    free(estate->holder_of_record);
    free(estate->place_of_stack);
    free(estate->own.items);
    free(estate->inherited.items);
    free(estate->pools.items);
    free(estate->line.items);
}

static bool has_unsettled_child(const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].forked == 1 && !is_settled(&profile->processes.items[i]))
            return true;
    return false;
}

void count_inherited_blocks_once(struct profile *profile)
{
    if (!has_unsettled_child(profile))
        return;

    size_t records = profile->processes.count, stacks = key_table_count(&profile->stacks);
    int64_t *shared = xcalloc(records, sizeof(*shared));
    struct estate estate = {
        .profile = profile,
        .ancestry = trace_ancestry(profile),
        .holder_of_record = xcalloc(records, sizeof(uint32_t)),
        .place_of_stack = xcalloc(stacks, sizeof(uint32_t)),
    };

    for (size_t i = 0; i < stacks; i++)
        estate.place_of_stack[i] = NO_ID;
    number_holders(&estate);
    list_holdings(&estate);
    settle_type(&estate, INUSE_OBJECTS, ALLOC_OBJECTS, NULL);
    settle_type(&estate, INUSE_SPACE, ALLOC_SPACE, shared);
    settle_type(&estate, PEAK_SPACE, ALLOC_SPACE, NULL);
    for (size_t i = 0; i < records; i++) {
        struct process *process = &profile->processes.items[i];

        if (process->forked == 1 && !is_settled(process) && !estate.ancestry[i].is_alone)
            process->shared_space = shared[i];
    }
    profile_remove_empty_samples(profile);
    estate_release(&estate);
    free(shared);
}
