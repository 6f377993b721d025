#include "follow/account.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "profile/facts.h"
#include "util/numbers.h"

enum { FIRST_SLOT_COUNT = 16 };

/* Journals hold these hashes, so they must never change. */
static uint64_t add_number(uint64_t hash, uint64_t number)
{
    hash = hash_add(hash, number);
    return hash ^ hash >> 32;
}

static uint64_t add_text(uint64_t hash, const char *text)
{
    return add_number(hash_add_bytes(hash, text, strlen(text)), strlen(text));
}

static uint64_t hash_of_writer(const struct process *process)
{
    uint64_t hash = add_text(add_text(1, process->run), process->clock);

    return add_number(add_number(hash, (uint64_t)process->pid), (uint64_t)process->birth);
}

uint64_t store_id(const struct process *process)
{
    return add_number(hash_of_writer(process), (uint64_t)process->time_ns);
}

uint64_t place_in_parts(const struct process *process, int64_t part)
{
    return add_number(hash_of_writer(process), (uint64_t)MAX(part, 1));
}

/* The index of the store's account, or where that would go. */
static size_t rank_of(const struct accounts *accounts, uint64_t store)
{
    size_t low = 0, high = accounts->list.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (accounts->list.items[middle]->totals.store < store)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct account *accounts_find(const struct accounts *accounts, uint64_t store)
{
    size_t rank = rank_of(accounts, store);

    return rank < accounts->list.count && accounts->list.items[rank]->totals.store == store
               ? accounts->list.items[rank]
               : NULL;
}

struct account *accounts_get(struct accounts *accounts, uint64_t store)
{
    struct account *account = accounts_find(accounts, store);
    size_t rank = rank_of(accounts, store), later = accounts->list.count - rank;

    if (account)
        return account;
    account = xcalloc(1, sizeof(*account));
    account->totals.store = store;
    account->lists_changes = accounts->lists_changes;
    ARRAY_PUSH(accounts->list, NULL);
    memmove((void *)&accounts->list.items[rank + 1], (void *)&accounts->list.items[rank],
            later * sizeof(void *));
    return accounts->list.items[rank] = account;
}

static void free_account(struct account *account)
{
    free(account->slots);
    free(account->changed_keys.items);
    free(account);
}

void accounts_remove(struct accounts *accounts, uint64_t store)
{
    size_t rank = rank_of(accounts, store);

    if (!accounts_find(accounts, store))
        return;
    free_account(accounts->list.items[rank]);
    memmove((void *)&accounts->list.items[rank], (void *)&accounts->list.items[rank + 1],
            (--accounts->list.count - rank) * sizeof(void *));
    if (accounts->lists_changes)
        ARRAY_PUSH(accounts->removed, store);
}

void accounts_forget_changes(struct accounts *accounts)
{
    accounts->removed.count = 0;
    for (size_t i = 0; i < accounts->list.count; i++) {
        struct account *account = accounts->list.items[i];

        free(account->changed_keys.items);
        account->changed_keys = (__typeof__(account->changed_keys)){0};
        account->is_changed = false;
    }
}

void accounts_release(struct accounts *accounts)
{
    for (size_t i = 0; i < accounts->list.count; i++)
        free_account(accounts->list.items[i]);
    free((void *)accounts->list.items);
    free(accounts->removed.items);
    *accounts = (struct accounts){0};
}

/* Seeded by the load address, so that a file cannot be made to collide. */
static struct account_entry *find_slot(const struct account *account, uint64_t key)
{
    for (size_t at = add_number((uintptr_t)&find_slot, key);; at++) {
        struct account_entry *slot = &account->slots[at & (account->slot_count - 1)];

        if (!slot->key || slot->key == key)
            return slot;
    }
}

static void grow(struct account *account)
{
    struct account_entry *old = account->slots;
    size_t old_count = account->slot_count;

    account->slot_count = old_count ? 2 * old_count : FIRST_SLOT_COUNT;
    account->slots = xcalloc(account->slot_count, sizeof(*old));
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *find_slot(account, old[i].key) = old[i];
    free(old);
}

struct account_entry *account_entry(struct account *account, uint64_t key)
{
    if (account->entry_count >= account->slot_count / 4 * 3)
        grow(account);

    struct account_entry *entry = find_slot(account, key);
    account->entry_count += !entry->key;
    entry->key = key;
    return entry;
}

/* The caller frees them. */
static uint64_t *hash_locations(const struct profile *profile)
{
    uint64_t *modules = xcalloc(profile->mappings.count, sizeof(*modules));
    uint64_t *hashes = xcalloc(profile->locations.count, sizeof(*hashes));

    for (size_t i = 0; i < profile->mappings.count; i++)
        modules[i] = add_text(add_text(1, profile->mappings.items[i].path),
                              profile->mappings.items[i].build_id);
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];

        hashes[i] = location->mapping == NO_ID
                        ? add_text(1, location_name(profile, i))
                        : add_number(modules[location->mapping], location->address);
    }
    free(modules);
    return hashes;
}

/* A process's title is given to all its samples, and may be another at the next reading. The sum
 * does not depend on the labels' order. */
static uint64_t *hash_label_sets(const struct profile *profile)
{
    uint64_t *hashes = xcalloc(key_table_count(&profile->label_sets), sizeof(*hashes));

    for (uint32_t set = 0; set < key_table_count(&profile->label_sets); set++) {
        size_t count;
        const struct label *labels = profile_labels(profile, set, &count);

        for (const struct label *label = labels; label < labels + count; label++)
            if (label->text != profile->processes.items[0].title ||
                strcmp(label->key, TITLE_LABEL) != 0)
                hashes[set] += add_number(add_text(add_text(1, label->key), label->text),
                                          (uint64_t)label->number);
    }
    return hashes;
}

static void enter_sample(struct account *account, uint64_t key, int64_t *values, bool whole)
{
    struct account_entry *entry = account_entry(account, key);

    for (size_t i = 0; i < SUMS; i++)
        values[i] = MAX(values[i] - (whole ? entry->sums[i] : 0), 0);
    /* Two readings may round a heap's objects differently. */
    if (whole && !values[AMOUNT_SUM])
        values[COUNT_SUM] = 0;
    if (!values[COUNT_SUM] && !values[AMOUNT_SUM])
        return;
    for (size_t i = 0; i < SUMS; i++)
        entry->sums[i] = MIN(saturating_add(entry->sums[i], values[i]), MAX_FACT);
    account->version++;
    account->is_changed = true;
    if (account->lists_changes)
        ARRAY_PUSH(account->changed_keys, key);
}

void account_enter(struct account *account, struct profile *profile, bool whole)
{
    uint64_t *locations = hash_locations(profile), *label_sets = hash_label_sets(profile);

    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        int64_t *values = sample_values(profile, i);
        uint64_t key = label_sets[sample->labels];
        size_t depth;
        const uint32_t *stack = profile_stack(profile, sample->stack, &depth);

        for (size_t k = 0; k < depth; k++)
            key = add_number(key, locations[stack[k]]);
        if (values[COUNT_SUM] || values[AMOUNT_SUM])
            enter_sample(account, key | 1, values, whole);
    }
    free(locations);
    free(label_sets);
    if (whole)
        profile_remove_empty_samples(profile);
}
