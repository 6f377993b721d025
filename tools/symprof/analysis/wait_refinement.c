#include "analysis/wait_refinement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/wait_rules.h"
#include "profile/relabelling.h"
#include "util/text.h"

struct refiner {
    const struct profile *profile;
    struct wait_labels labels;
    struct key_table waits; /* a stack, and whether its futex could be the GIL's */
    ARRAY(const struct wait_rule *) rules;
};

static const struct wait_rule *rule_of(struct refiner *refiner, uint32_t stack, const char *lock)
{
    /* There may be thousands of addresses on the heap, and all get the same answer. */
    uint64_t key[] = {stack, starts_with(lock, "0x") ? 0 : (uintptr_t)lock};
    uint32_t id = key_table_add(&refiner->waits, key, sizeof(key), NULL);

    if (id >= refiner->rules.count)
        ARRAY_PUSH(refiner->rules, find_wait_rule(refiner->profile, stack, lock));
    return refiner->rules.items[id];
}

/* A name without an offset is the lock's already. */
static const char *previous_word(const char *lock)
{
    const char *plus = strrchr(lock, '+'), *digits = plus ? plus + 1 : lock;
    char *end;
    uint64_t offset = strtoull(digits, &end, 0);

    if (offset < sizeof(uint32_t))
        return lock;
    offset -= sizeof(uint32_t);
    if (plus && !offset)
        return intern_format("%.*s%s", (int)(plus - lock), lock, end);
    return intern_format(starts_with(digits, "0x") ? "%.*s0x%" PRIx64 "%s" : "%.*s%" PRIu64 "%s",
                         (int)(digits - lock), lock, offset, end);
}

static const char *refine_label(void *context, const struct sample *sample,
                                const struct label *label)
{
    struct refiner *refiner = context;
    const struct wait_facts *facts = &refiner->labels.sets[sample->labels];
    bool is_kind = strcmp(label->key, LABEL_WAIT) == 0;

    /* Where the library found a holder, it knew the lock. */
    if (!facts->has_kind || !*facts->lock || facts->holder ||
        (!is_kind && strcmp(label->key, LABEL_WAIT_ON) != 0))
        return label->text;

    const struct wait_rule *rule = rule_of(refiner, sample->stack, facts->lock);
    if (!rule)
        return label->text;
    if (is_kind)
        return intern(wait_kind_name(rule->kind));
    if (rule->traits & PARKS_THREAD)
        return NULL;
    if (rule->traits & IS_GIL)
        return intern(GIL_NAME);

    bool is_refined = facts->kind == rule->kind && refiner->profile->is_merged;
    return rule->traits & ON_SECOND_WORD && !is_refined ? previous_word(label->text) : label->text;
}

void refine_waits(struct profile *profile)
{
    struct refiner refiner = {.profile = profile};

    if (!profile_has_label(profile, LABEL_WAIT_ON))
        return;
    wait_labels_read(&refiner.labels, profile);
    profile_relabel(profile, refine_label, &refiner);
    wait_labels_release(&refiner.labels);
    key_table_release(&refiner.waits);
    free((void *)refiner.rules.items);
}
