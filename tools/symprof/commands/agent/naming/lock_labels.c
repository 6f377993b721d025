#include "commands/agent/naming/lock_labels.h"

#include <stdlib.h>
#include <string.h>

#include "profile/relabelling.h"
#include "symbols/file_identity.h"
#include "symbols/lock_names.h"
#include "util/text.h"

struct lock_key {
    uint64_t text, build_id, fingerprint;
};

/* The module that the label names, or NULL. */
static const struct mapping *find_module(const struct profile *stretch, const struct label *label,
                                         struct lock_key *key)
{
    const char *file = is_lock_label(label) ? file_of_lock(label->text) : NULL;

    for (size_t i = 0; file && i < stretch->mappings.count; i++) {
        const struct mapping *mapping = &stretch->mappings.items[i];

        if (is_identifiable(mapping) &&
            strcmp(base_name(original_path(mapping->path)), file) == 0) {
            *key = (struct lock_key){(uintptr_t)label->text, (uintptr_t)mapping->build_id,
                                     mapping->fingerprint};
            return mapping;
        }
    }
    return NULL;
}

/* The sample's value is the lock's number. */
static void request_if_new(struct lock_labels *known, const struct profile *stretch,
                           struct label label, struct profile *request)
{
    struct lock_key key;
    const struct mapping *module = find_module(stretch, &label, &key);
    struct error cannot_overflow;

    if (!module || key_table_add(&known->keys, &key, sizeof(key), NULL) < known->names.count)
        return;
    profile_add_mapping(request, module);
    profile_add_sample(request,
                       (struct sample){profile_add_stack(request, NULL, 0),
                                       profile_add_labels(request, &label, 1), false},
                       &(int64_t){(int64_t)known->names.count}, &cannot_overflow);
    ARRAY_PUSH(known->names, label.text);
}

bool request_lock_names(struct lock_labels *known, const struct profile *stretch,
                        struct profile *request)
{
    profile_add_type(request, "place", "count");
    for (uint32_t set = 0; set < key_table_count(&stretch->label_sets); set++) {
        size_t count;
        const struct label *labels = profile_labels(stretch, set, &count);

        for (size_t i = 0; i < count; i++)
            request_if_new(known, stretch, labels[i], request);
    }
    return request->samples.count;
}

void learn_lock_names(struct lock_labels *known, const struct profile *answer)
{
    for (size_t i = 0; i < answer->samples.count; i++) {
        uint64_t place = (uint64_t)*sample_values(answer, i);
        size_t count;
        const struct label *labels =
            profile_labels(answer, answer->samples.items[i].labels, &count);

        if (count && place < known->names.count)
            known->names.items[place] = labels->text;
    }
}

struct relabelling {
    const struct lock_labels *known;
    const struct profile *stretch;
};

static const char *relabel(void *context, const struct sample *sample, const struct label *label)
{
    const struct relabelling *job = context;
    struct lock_key key;
    uint32_t id = find_module(job->stretch, label, &key)
                      ? key_table_find(&job->known->keys, &key, sizeof(key))
                      : NO_ID;

    (void)sample;
    return id < job->known->names.count ? job->known->names.items[id] : label->text;
}

void name_locks(struct lock_labels *known, struct profile *stretch)
{
    if (profile_has_label(stretch, LABEL_WAIT_ON) || profile_has_label(stretch, LABEL_HELD_LOCK))
        profile_relabel(stretch, relabel, &(struct relabelling){known, stretch});
}

void lock_labels_release(struct lock_labels *known)
{
    key_table_release(&known->keys);
    free((void *)known->names.items);
    *known = (struct lock_labels){0};
}
