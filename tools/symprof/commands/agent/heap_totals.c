#include "commands/agent/heap_totals.h"

#include <stdlib.h>
#include <string.h>

#include "profile/merge.h"

/* Each new build brings new stacks. Scrapers take a fall in the totals for a restart. */
enum { MAX_SAMPLES = 1 << 19 };

static bool tells_of_process(const struct label *label)
{
    static const char *const keys[] = {LABEL_PID, LABEL_TID, LABEL_THREAD, NAMESPACE_LABEL,
                                       TITLE_LABEL};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(label->key, keys[i]) == 0)
            return true;
    return false;
}

static void forget_processes(struct profile *profile)
{
    uint32_t *ids = xcalloc(key_table_count(&profile->label_sets), sizeof(*ids));
    struct profile renewed = {0};
    ARRAY(struct label) kept = {0};

    for (uint32_t set = 0; set < key_table_count(&profile->label_sets); set++) {
        size_t count;
        const struct label *labels = profile_labels(profile, set, &count);

        kept.count = 0;
        for (size_t i = 0; i < count; i++)
            if (!tells_of_process(&labels[i]))
                ARRAY_PUSH(kept, labels[i]);
        ids[set] = profile_add_labels(&renewed, kept.items, kept.count);
    }
    profile_replace_label_sets(profile, renewed.label_sets, ids);
    for (size_t i = 0; i < profile->mappings.count; i++)
        profile->mappings.items[i].process = NO_ID;
    profile->processes.count = 0;
    timeline_release(&profile->timeline);
    free(kept.items);
    free(ids);
}

/* Releases `part`. */
static void add(struct profile *sum, struct profile *part)
{
    struct error error;

    if (part->types.count &&
        !profile_merge(sum, part, &(struct merge_rules){.keep_labels = true}, &error))
        profile_release(sum);
}

void heap_totals_end_reading(struct heap_totals *totals)
{
    if (totals->allocated.samples.count > MAX_SAMPLES)
        profile_release(&totals->allocated);
    forget_blocks_in_use(&totals->latest);
    add(&totals->allocated, &totals->latest);
    profile_release(&totals->latest);
    stretch_sum_finish(&totals->reading, &totals->latest);
    forget_processes(&totals->latest);
}

void heap_totals_give(const struct heap_totals *totals, struct profile *profile)
{
    /* A module keeps the addresses that it had first, by which scrapers know a stack again. */
    const struct profile *parts[] = {&totals->allocated, &totals->latest};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct profile copy = {0};
        struct error error;

        if (parts[i]->types.count && profile_copy(&copy, parts[i], &error))
            add(profile, &copy);
        profile_release(&copy);
    }
}

void heap_totals_release(struct heap_totals *totals)
{
    stretch_sum_release(&totals->reading);
    profile_release(&totals->latest);
    profile_release(&totals->allocated);
}
