#include "analysis/locks.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/holders.h"
#include "util/text.h"

/* The members of a family stay apart if they are this few, or have one part in this many. */
enum { FEW = 3 };

/* One lock in one process. */
struct instance {
    const struct wait_facts *facts; /* of any waiter */
    int64_t weight;
    struct weighted_sample heaviest;
    uint32_t family, entry;
};

/* Locks that are likely to be the same one in the source. */
struct family {
    const char *name;
    bool is_one; /* a variable, which each process has a copy of */
    size_t count;
    int64_t weight;
    uint32_t entry; /* of the members that do not stay apart; or NO_ID */
};

struct entry_tally {
    weighted_samples waiters;
    struct holder_tally holders;
};

struct lock_finder {
    const struct wait_context *context;
    uint32_t *instance_of; /* for each sample; NO_ID unless it is a selected wait for a lock */
    ARRAY(struct instance) instances;
    ARRAY(struct family) families;
    lock_list locks;
    ARRAY(struct entry_tally) tallies;
    frame_list frames;
};

/* Where a sample waits: its innermost own line, and the caller, since that may be a wrapper's. */
static void find_place(struct lock_finder *finder, uint32_t sample, uint64_t place[3])
{
    const struct report *whole = finder->context->whole;

    list_own_frames(finder->context, sample, &finder->frames);
    for (size_t i = 0; i < 2 && i < finder->frames.count; i++)
        place[i] = (uintptr_t)whole->frames.items[finder->frames.items[i]].name;
    if (finder->frames.count && !whole->is_comparison)
        place[2] = (uint64_t)whole->frames.items[finder->frames.items[0]].line;
}

static void find_instances(struct lock_finder *finder)
{
    const struct wait_context *context = finder->context;
    struct key_table index = {0};

    for (uint32_t i = 0; i < context->whole->samples.count; i++) {
        const struct wait_facts *facts = facts_of(context, i);
        const struct report_sample *sample = if_selected(context, i);

        finder->instance_of[i] = NO_ID;
        if (!sample || facts->kind != WAITS_FOR_LOCK)
            continue;

        uint64_t key[6] = {facts->process, sample->is_base, (uintptr_t)facts->lock};
        if (!*facts->lock)
            find_place(finder, i, key + 3);
        uint32_t id = finder->instance_of[i] = key_table_add(&index, key, sizeof(key), NULL);
        if (id >= finder->instances.count)
            ARRAY_PUSH(finder->instances, (struct instance){facts, .heaviest = {i, 0}});

        struct instance *instance = &finder->instances.items[id];
        int64_t weight = llabs(sample->cost.value);
        instance->weight += weight;
        if (weight > instance->heaviest.value)
            instance->heaviest = (struct weighted_sample){i, weight};
    }
    key_table_release(&index);
}

/* With a star for each index and offset. */
static const char *family_name(const char *lock)
{
    char *name = xstrdup(lock), *out = name;

    if (!*lock || starts_with(lock, "0x")) {
        free(name);
        return intern(*lock ? "unnamed locks" : "a lock of unknown address");
    }
    while (*lock) {
        size_t digits = *lock == '[' || *lock == '+' ? strspn(lock + 1, "0123456789abcdefx") : 0;

        *out++ = *lock++;
        if (digits && *lock >= '0' && *lock <= '9') {
            *out++ = '*';
            lock += digits;
        }
    }
    *out = '\0';
    return intern_owned(name);
}

static void find_families(struct lock_finder *finder)
{
    struct key_table index = {0};

    for (size_t i = 0; i < finder->instances.count; i++) {
        struct instance *instance = &finder->instances.items[i];
        const char *lock = instance->facts->lock, *name = family_name(lock);
        uint64_t key[4] = {(uintptr_t)name};

        /* Only an array's elements are surely alike. */
        if (name != lock && (!strstr(name, "[*]") || strstr(name, "+*")))
            find_place(finder, instance->heaviest.sample, key + 1);
        instance->family = key_table_add(&index, key, sizeof(key), NULL);
        if (instance->family >= finder->families.count)
            ARRAY_PUSH(finder->families,
                       (struct family){name, name == lock || !*lock, .entry = NO_ID});
        finder->families.items[instance->family].count++;
        finder->families.items[instance->family].weight += instance->weight;
    }
    key_table_release(&index);
}

static uint32_t add_entry(struct lock_finder *finder, const char *name, int64_t pid)
{
    ARRAY_PUSH(finder->locks, (struct contended_lock){name, .pid = pid});
    ARRAY_PUSH(finder->tallies, (struct entry_tally){0});
    return (uint32_t)finder->locks.count - 1;
}

static void choose_entries(struct lock_finder *finder)
{
    struct key_table labels = {0};

    for (size_t i = 0; i < finder->instances.count; i++) {
        struct instance *instance = &finder->instances.items[i];
        struct family *family = &finder->families.items[instance->family];
        const struct wait_facts *facts = instance->facts;

        /* Addresses differ between the sides of a comparison. */
        if (!family->is_one && !finder->context->report->is_comparison &&
            (family->count <= FEW || instance->weight >= family->weight / FEW)) {
            instance->entry = add_entry(finder, facts->lock, facts->pid);
        } else {
            if (family->entry == NO_ID)
                family->entry = add_entry(finder, family->name, facts->pid);
            instance->entry = family->entry;
        }

        struct contended_lock *lock = &finder->locks.items[instance->entry];
        uint64_t key[] = {instance->entry, (uintptr_t)facts->lock};
        bool is_new;

        key_table_add(&labels, key, sizeof(key), &is_new);
        if (is_new && *facts->lock)
            ARRAY_PUSH(lock->labels, facts->lock);
        lock->instances += !if_selected(finder->context, instance->heaviest.sample)->is_base;
        lock->pid = lock->pid == facts->pid ? lock->pid : 0;
    }
    key_table_release(&labels);
}

static uint32_t entry_of(const struct lock_finder *finder, uint32_t sample)
{
    uint32_t instance = finder->instance_of[sample];

    return instance < finder->instances.count ? finder->instances.items[instance].entry : NO_ID;
}

static void add_samples(struct lock_finder *finder)
{
    const struct wait_context *context = finder->context;
    struct key_table threads = {0};

    for (uint32_t i = 0; i < context->whole->samples.count; i++) {
        uint32_t entry = entry_of(finder, i), key[] = {entry, facts_of(context, i)->thread};

        if (entry >= finder->locks.count)
            continue;

        const struct report_sample *sample = if_selected(context, i);
        struct weighted_sample waiter = {i, sample->cost.value};
        bool is_new;

        cost_add(&finder->locks.items[entry].cost, sample->cost);
        if (sample->is_base)
            continue;
        key_table_add(&threads, key, sizeof(key), &is_new);
        finder->locks.items[entry].threads += is_new;
        ARRAY_PUSH(finder->tallies.items[entry].waiters, waiter);
        tally_lost_time(&finder->tallies.items[entry].holders, context, waiter);
    }
    key_table_release(&threads);
}

static void add_events(struct lock_finder *finder)
{
    const struct wait_context *context = finder->context;
    unbroken_waits waits = {0};

    for (size_t i = 0; i < context->tracks.threads.count; i++) {
        list_unbroken_waits(context, &context->tracks.threads.items[i], &waits);
        for (size_t k = 0; k < waits.count; k++) {
            const struct unbroken_wait *wait = &waits.items[k];
            uint32_t entry = entry_of(finder, wait->sample);

            if (entry >= finder->locks.count)
                continue;

            struct contended_lock *lock = &finder->locks.items[entry];
            tally_wait(&finder->tallies.items[entry].holders, context, wait);
            if (wait->length_ns > lock->longest_ns) {
                lock->longest_ns = wait->length_ns;
                lock->longest_start_ns = wait->start_ns;
            }
        }
    }
    free(waits.items);
}

static int costliest_first(const void *left, const void *right, void *unused)
{
    const struct contended_lock *a = left, *b = right;
    int order = COMPARE(llabs(b->cost.value), llabs(a->cost.value));

    (void)unused;
    return order ? order : a->name != b->name ? strcmp(a->name, b->name) : COMPARE(a->pid, b->pid);
}

lock_list find_locks(const struct wait_context *context, const stall_list *stalls)
{
    struct lock_finder finder = {
        context, .instance_of = xcalloc(context->whole->samples.count, sizeof(uint32_t))};

    find_instances(&finder);
    find_families(&finder);
    choose_entries(&finder);
    add_samples(&finder);
    add_events(&finder);
    for (size_t i = stalls->count; i-- > 0;) {
        uint32_t entry = entry_of(&finder, context->samples[stalls->items[i].stalls.items->sample]);

        if (entry < finder.locks.count)
            finder.locks.items[entry].stalls = &stalls->items[i];
    }
    for (size_t i = 0; i < finder.locks.count; i++) {
        struct entry_tally *tally = &finder.tallies.items[i];

        finder.locks.items[i].waiters = sum_by_line(context, &tally->waiters);
        finder.locks.items[i].holders = find_holders(&tally->holders, context, false);
        free(tally->waiters.items);
    }
    ARRAY_SORT(finder.locks, costliest_first, NULL);
    free(finder.instance_of);
    free(finder.instances.items);
    free(finder.families.items);
    free(finder.tallies.items);
    free(finder.frames.items);
    return finder.locks;
}

void locks_release(lock_list *locks)
{
    for (size_t i = 0; i < locks->count; i++) {
        free((void *)locks->items[i].labels.items);
        activities_release(&locks->items[i].waiters);
        activities_release(&locks->items[i].holders.known);
    }
    free(locks->items);
}
