#include "profile/wait_labels.h"

#include <stdlib.h>
#include <string.h>

#include "profile/runs.h"
#include "util/text.h"

enum wait_kind wait_kind_named(const char *name)
{
    enum wait_kind kind = 0;

    while (kind < WAIT_KIND_COUNT && strcmp(name, wait_kind_name(kind)) != 0)
        kind++;
    return kind;
}

static const char *text_of(const struct profile *profile, uint32_t set, const char *key)
{
    const struct label *label = profile_find_label(profile, set, key);

    return label ? label->text : intern("");
}

static int64_t id_of(const struct profile *profile, uint32_t set, const char *key)
{
    const struct label *label = profile_find_label(profile, set, key);

    return !label ? 0 : *label->text ? strtoll(label->text, NULL, 10) : label->number;
}

/* A program's own labels may have these keys, so each counts only where ours could stand. */
static void read_wait(struct wait_facts *facts, const struct profile *profile, uint32_t set)
{
    const char *state = text_of(profile, set, LABEL_STATE);
    bool is_blocked = strcmp(state, STATE_BLOCKED) == 0;
    enum wait_kind kind = wait_kind_named(text_of(profile, set, LABEL_WAIT));
    size_t count;
    const struct label *all = profile_labels(profile, set, &count);

    facts->is_timed = is_blocked || strcmp(state, STATE_RUNNING) == 0;
    facts->has_kind =
        facts->is_timed && kind != NOT_WAITING && is_blocked != (kind == WAITS_FOR_CPU);
    facts->kind = facts->has_kind ? kind : is_blocked ? WAITS_FOR_OTHER : NOT_WAITING;
    facts->lock = is_blocked ? text_of(profile, set, LABEL_WAIT_ON) : intern("");
    if (is_blocked) {
        facts->holder = id_of(profile, set, LABEL_WAIT_HOLDER);
        facts->cycle = id_of(profile, set, LABEL_WAIT_CYCLE);
        facts->is_holder_gone = id_of(profile, set, LABEL_WAIT_HOLDER_GONE);
    }
    facts->held_locks = profile_find_label(profile, set, LABEL_HELD_LOCK);
    for (size_t i = 0; facts->is_timed && facts->held_locks && i < count; i++)
        facts->held_count += all[i].key == facts->held_locks->key;
}

void wait_labels_read(struct wait_labels *labels, const struct profile *profile)
{
    size_t count = key_table_count(&profile->label_sets);

    *labels = (struct wait_labels){.sets = xcalloc(count, sizeof(*labels->sets))};
    for (uint32_t set = 0; set < count; set++) {
        struct wait_facts *facts = &labels->sets[set];

        facts->pid = id_of(profile, set, LABEL_PID);
        facts->tid = id_of(profile, set, LABEL_TID);
        facts->program = text_of(profile, set, PROGRAM_LABEL);
        facts->thread_name = text_of(profile, set, LABEL_THREAD);

        uint64_t process[] = {(uint64_t)facts->pid, (uintptr_t)facts->program,
                              (uintptr_t)text_of(profile, set, NAMESPACE_LABEL),
                              (uint64_t)run_number(profile, set)};
        facts->process = key_table_add(&labels->processes, process, sizeof(process), NULL);

        int64_t thread[] = {facts->process, facts->tid};
        facts->thread = key_table_add(&labels->threads, thread, sizeof(thread), NULL);
        read_wait(facts, profile, set);
    }
}

void wait_labels_release(struct wait_labels *labels)
{
    free(labels->sets);
    key_table_release(&labels->processes);
    key_table_release(&labels->threads);
}

uint32_t wait_labels_thread(const struct wait_labels *labels, uint32_t process, int64_t tid)
{
    int64_t key[] = {process, tid};

    return key_table_find(&labels->threads, key, sizeof(key));
}
