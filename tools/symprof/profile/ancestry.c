#include "profile/ancestry.h"

#include <stdlib.h>

/* A parent writes its last reading a little before it is gone. */
enum { SLACK_NS = 100000000 };

/* The record that was last given for each key. */
struct latest {
    struct key_table keys;
    ARRAY(uint32_t) records;
};

struct key {
    uint64_t words[3];
};

static uint32_t latest_get(const struct latest *latest, struct key key)
{
    uint32_t id = key_table_find(&latest->keys, &key, sizeof(key));

    return id < latest->records.count ? latest->records.items[id] : NO_ID;
}

static uint32_t latest_put(struct latest *latest, struct key key, uint32_t record)
{
    uint32_t id = key_table_add(&latest->keys, &key, sizeof(key), NULL);

    if (id >= latest->records.count)
        ARRAY_PUSH(latest->records, record);
    latest->records.items[id] = record;
    return id;
}

static void latest_release(struct latest *latest)
{
    key_table_release(&latest->keys);
    free(latest->records.items);
}

static int by_start(const void *left, const void *right, void *records)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct process *all = records;

    if (all[a].time_ns != all[b].time_ns)
        return COMPARE(all[a].time_ns, all[b].time_ns);
    /* The stretches of one round begin together. */
    if (all[a].birth != all[b].birth)
        return COMPARE(all[a].birth, all[b].birth);
    return all[a].pid != all[b].pid ? COMPARE(all[a].pid, all[b].pid) : COMPARE(a, b);
}

/* A daemon's parent may exit before the daemon asks for its pid. The relative that began last is
 * then taken for it, unless that lived on, and so is more likely a sibling. */
static uint32_t guess_parent(const struct process *all, const struct ancestry *ancestry,
                             const struct process *orphan, uint32_t relative)
{
    while (relative != NO_ID && all[relative].forked == 1 &&
           all[relative].time_ns + all[relative].wall_ns - orphan->time_ns > SLACK_NS)
        relative = ancestry[relative].parent;
    return relative;
}

struct ancestry *trace_ancestry(const struct profile *profile)
{
    struct process *all = profile->processes.items;
    struct ancestry *ancestry = xcalloc(profile->processes.count, sizeof(*ancestry));
    struct latest of_family = {0}, of_pid = {0};
    ARRAY(uint32_t) sorted = {0};

    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (is_heap_record(&all[i]))
            ARRAY_PUSH(sorted, i);
    ARRAY_SORT(sorted, by_start, all);
    for (uint32_t order = 0; order < sorted.count; order++) {
        uint32_t record = sorted.items[order];
        const struct process *own = &all[record];
        struct key name = {{own->base == 1, (uintptr_t)own->run, (uintptr_t)own->executable}};
        uint32_t relative = latest_get(&of_family, name);
        uint32_t family = latest_put(&of_family, name, record);
        uint64_t space = (uint64_t)own->pid_namespace;
        uint32_t parent =
            latest_get(&of_pid, (struct key){{family, space, (uint64_t)own->parent_pid}});

        if (own->forked != 1)
            parent = NO_ID;
        else if (parent == NO_ID)
            parent = guess_parent(all, ancestry, own, relative);
        ancestry[record] = (struct ancestry){family, parent, order, relative == NO_ID};
        if (relative != NO_ID)
            ancestry[relative].is_alone = false;
        latest_put(&of_pid, (struct key){{family, space, (uint64_t)own->pid}}, record);
    }
    latest_release(&of_family);
    latest_release(&of_pid);
    free(sorted.items);
    return ancestry;
}
