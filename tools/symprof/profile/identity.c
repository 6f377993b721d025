#include "profile/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "format/metadata.h"
#include "util/text.h"

/* From a pid and an interned string to another string. */
struct translation {
    struct key_table keys;
    string_list values;
};

/* Keeps the first value that a key is given. */
static void translation_add(struct translation *table, int64_t pid, const char *from,
                            const char *to)
{
    uint64_t key[] = {(uint64_t)pid, (uintptr_t)from};
    bool added;

    key_table_add(&table->keys, key, sizeof(key), &added);
    if (added)
        ARRAY_PUSH(table->values, to);
}

static const char *translate(const struct translation *table, int64_t pid, const char *from)
{
    uint64_t key[] = {(uint64_t)pid, (uintptr_t)from};
    uint32_t id = key_table_find(&table->keys, key, sizeof(key));

    return id < table->values.count ? table->values.items[id] : NULL;
}

static void translation_release(struct translation *table)
{
    key_table_release(&table->keys);
    free((void *)table->values.items);
}

const char *process_identity(const struct process *process)
{
    if (process->pid_namespace < 0 && process->birth < 0)
        return intern("");
    return intern_format("%s/%" PRId64 "/%" PRId64, process->boot, process->pid_namespace,
                         process->birth);
}

bool is_same_process(const struct process *a, const struct process *b)
{
    if (a->pid != b->pid)
        return false;

    const char *first = process_identity(a), *second = process_identity(b);
    return first == second || !*first || !*second;
}

/* Replaces the label `from` by `to`, whose value the table gives. "" stands for no label. A label
 * that the table does not know is the program's own, and stays. */
static void translate_labels(struct profile *profile, const struct translation *table,
                             const char *from, const char *to)
{
    size_t set_count = key_table_count(&profile->label_sets);
    struct profile renewed = {0};
    uint32_t *ids = xcalloc(set_count, sizeof(*ids));
    ARRAY(struct label) kept = {0};
    const char *none = intern("");

    for (uint32_t set = 0; set < set_count; set++) {
        const struct label *pid = profile_find_label(profile, set, LABEL_PID);
        const char *value = NULL;
        size_t count;
        const struct label *labels = profile_labels(profile, set, &count);

        kept.count = 0;
        for (size_t i = 0; i < count; i++) {
            if (pid && !value && *labels[i].text && strcmp(labels[i].key, from) == 0 &&
                (value = translate(table, pid->number, labels[i].text)))
                continue;
            ARRAY_PUSH(kept, labels[i]);
        }
        if (pid && !value)
            value = translate(table, pid->number, none);
        if (value && *value)
            ARRAY_PUSH(kept, (struct label){intern(to), value, none, 0});
        ids[set] = profile_add_labels(&renewed, kept.items, kept.count);
    }
    profile_replace_label_sets(profile, renewed.label_sets, ids);
    free(kept.items);
    free(ids);
}

void mark_identities(struct profile *profile)
{
    struct translation identities = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        const char *identity = process_identity(process);

        if (*identity)
            translation_add(&identities, process->pid, process->namespace_label, identity);
    }
    if (identities.values.count)
        translate_labels(profile, &identities, NAMESPACE_LABEL, IDENTITY_LABEL);
    translation_release(&identities);
}

static int by_pid_then_birth(const void *left, const void *right, void *unused)
{
    const struct process *a = *(const struct process *const *)left;
    const struct process *b = *(const struct process *const *)right;

    (void)unused;
    if (a->pid != b->pid)
        return COMPARE(a->pid, b->pid);
    if (a->pid_namespace != b->pid_namespace)
        return COMPARE(a->pid_namespace, b->pid_namespace);
    return a->boot != b->boot ? strcmp(a->boot, b->boot) : COMPARE(a->birth, b->birth);
}

/* `sorted` holds the processes of one side whose identity is known. */
static void choose_labels(struct translation *labels, const struct process *const *sorted,
                          size_t count)
{
    bool has_several = false;

    for (size_t i = 1; i < count; i++)
        has_several |= sorted[i]->pid_namespace != sorted[0]->pid_namespace;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sorted[end]->pid == sorted[start]->pid)
            end++;
        if (!has_several && is_same_process(sorted[start], sorted[end - 1]))
            continue;
        for (size_t i = start, number = 1; i < end; i++) {
            const struct process *process = sorted[i];

            if (i > start && process->pid_namespace != sorted[i - 1]->pid_namespace)
                number = 1;
            else if (i > start && !is_same_process(process, sorted[i - 1]))
                number++;
            translation_add(labels, process->pid, process_identity(process),
                            intern_format("%" PRId64 "%s", MAX(process->pid_namespace, 0),
                                          number > 1 ? intern_format(".%zu", number) : ""));
        }
    }
}

void label_namespaces(struct profile *profile)
{
    struct translation labels = {0};
    ARRAY(const struct process *) known = {0};

    for (int of_base = 0; of_base <= 1; of_base++) {
        known.count = 0;
        for (size_t i = 0; i < profile->processes.count; i++) {
            const struct process *process = &profile->processes.items[i];

            if ((process->base == 1) == of_base && *process_identity(process))
                ARRAY_PUSH(known, process);
        }
        ARRAY_SORT(known, by_pid_then_birth, NULL);
        choose_labels(&labels, known.items, known.count);
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        const char *identity = process_identity(process);

        if (*identity)
            translation_add(&labels, process->pid, identity, intern(""));
        process->namespace_label = intern(translate(&labels, process->pid, identity));
        profile->has_namespace_labels |= *process->namespace_label != '\0';
    }
    if (labels.values.count)
        translate_labels(profile, &labels, IDENTITY_LABEL, NAMESPACE_LABEL);
    translation_release(&labels);
    free((void *)known.items);
}

const char *namespace_phrase(const char *label)
{
    return *label ? intern_format(" in namespace %s", label) : "";
}
