#include "profile/counterparts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

/* The kernel cuts a program's name to this, to name its first thread. */
enum { THREAD_NAME_LENGTH = 15 };

/* Brief helpers get a sample in one run and none in the next, and must not count. */
#define LEAST_SHARE_OF_SIDE 0.05
#define LEAST_SHARE_OF_UNPAIRED 0.9

/* The ids that do one job, such as those of the threads named "writer" in the program "server". */
struct role {
    struct label ids[2]; /* the new side's, and the base's */
    bool is_ambiguous;
};

struct pairing {
    struct profile *profile;
    size_t set_count;
    double (*weights)[2];    /* of each set: on the new side, and in the base */
    const char *programs[2]; /* one program's new name and its old one, or NULL */
    struct key_table role_index;
    ARRAY(struct role) roles;
};

bool is_id_label(const char *key)
{
    return strcmp(key, LABEL_PID) == 0 || strcmp(key, LABEL_TID) == 0 ||
           strcmp(key, NAMESPACE_LABEL) == 0 || strcmp(key, LABEL_WAIT_HOLDER) == 0 ||
           strcmp(key, LABEL_WAIT_CYCLE) == 0;
}

static const char *value_in(const struct profile *profile, uint32_t set, const char *key)
{
    const struct label *label = profile_find_label(profile, set, key);

    return label ? label_value(label) : NULL;
}

/* The program that makes up nearly all that only this side ran; or NULL. */
static const char *find_unpaired_program(const struct pairing *pairing, bool of_base)
{
    struct program {
        const char *name;
        double weights[2];
    } *programs = xcalloc(pairing->set_count, sizeof(*programs)), best = {0};
    struct key_table names = {0};
    double whole = 0, unpaired = 0;

    for (uint32_t set = 0; set < pairing->set_count; set++) {
        const char *name = value_in(pairing->profile, set, PROGRAM_LABEL);
        struct program *own =
            &programs[key_table_add(&names, (const void *)&name, sizeof(name), NULL)];

        own->name = name;
        own->weights[0] += pairing->weights[set][0];
        own->weights[1] += pairing->weights[set][1];
    }
    for (const struct program *own = programs; own < programs + key_table_count(&names); own++) {
        whole += own->weights[of_base];
        if (own->weights[!of_base] > 0)
            continue;
        unpaired += own->weights[of_base];
        if (own->weights[of_base] > best.weights[of_base])
            best = *own;
    }
    key_table_release(&names);
    free(programs);
    return best.weights[of_base] >=
                   fmax(LEAST_SHARE_OF_SIDE * whole, LEAST_SHARE_OF_UNPAIRED * unpaired)
               ? best.name
               : NULL;
}

static const char *first_thread_of(const char *program)
{
    return intern_bytes(program, strnlen(program, THREAD_NAME_LENGTH));
}

static const char *renamed(const struct pairing *pairing, const char *key, const char *text)
{
    const char *new = pairing->programs[0], *old = pairing->programs[1];

    if (new &&old && strcmp(key, PROGRAM_LABEL) == 0 && text == old)
        return new;
    if (new &&old && strcmp(key, LABEL_THREAD) == 0 && text == first_thread_of(old))
        return first_thread_of(new);
    return text;
}

static struct role *role_of(struct pairing *pairing, uint32_t set, const struct label *id)
{
    const struct profile *profile = pairing->profile;
    const char *key[] = {id->key,
                         renamed(pairing, PROGRAM_LABEL, value_in(profile, set, PROGRAM_LABEL)),
                         value_in(profile, set, RANK_LABEL), NULL};

    /* A first thread is known by its id, whatever its name. */
    if (strcmp(id->key, LABEL_TID) == 0 && label_value(id) != value_in(profile, set, LABEL_PID))
        key[3] = intern(renamed(pairing, LABEL_THREAD, value_in(profile, set, LABEL_THREAD)));

    uint32_t role = key_table_add(&pairing->role_index, (const void *)key, sizeof(key), NULL);
    if (role >= pairing->roles.count)
        ARRAY_PUSH(pairing->roles, (struct role){0});
    return &pairing->roles.items[role];
}

static void cast_roles(struct pairing *pairing, uint32_t set, bool of_base)
{
    size_t count;
    const struct label *labels = profile_labels(pairing->profile, set, &count);

    for (const struct label *id = labels; id < labels + count; id++) {
        if (!is_id_label(id->key))
            continue;

        struct role *role = role_of(pairing, set, id);
        role->is_ambiguous |=
            role->ids[of_base].key && label_value(&role->ids[of_base]) != label_value(id);
        role->ids[of_base] = *id;
    }
}

static uint32_t translate_set(struct pairing *pairing, uint32_t set)
{
    size_t count;
    const struct label *old = profile_labels(pairing->profile, set, &count);
    struct label *labels = xcalloc(count, sizeof(*labels));

    for (size_t i = 0; i < count; i++) {
        const struct role *role = is_id_label(old[i].key) ? role_of(pairing, set, &old[i]) : NULL;

        labels[i] = role && role->ids[0].key && !role->is_ambiguous ? role->ids[0] : old[i];
        labels[i].text = renamed(pairing, labels[i].key, labels[i].text);
    }

    uint32_t translated = profile_add_labels(pairing->profile, labels, count);
    free(labels);
    return translated;
}

void find_counterparts(struct profile *profile)
{
    struct pairing pairing = {profile, .set_count = key_table_count(&profile->label_sets)};
    size_t type = profile_default_type(profile);
    bool has_base = false;

    pairing.weights = xcalloc(pairing.set_count, sizeof(*pairing.weights));
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];

        pairing.weights[sample->labels][sample->is_base] +=
            fabs((double)sample_values(profile, i)[type]);
        has_base |= sample->is_base;
    }
    if (has_base) {
        for (int of_base = 0; of_base <= 1; of_base++)
            pairing.programs[of_base] = find_unpaired_program(&pairing, of_base);
        for (uint32_t set = 0; set < pairing.set_count; set++)
            for (int of_base = 0; of_base <= 1; of_base++)
                if (pairing.weights[set][of_base] > 0)
                    cast_roles(&pairing, set, of_base);
        profile->counterparts = xcalloc(pairing.set_count, sizeof(uint32_t));
        for (uint32_t set = 0; set < pairing.set_count; set++)
            profile->counterparts[set] =
                pairing.weights[set][1] > 0 ? translate_set(&pairing, set) : set;
    }
    key_table_release(&pairing.role_index);
    free(pairing.roles.items);
    free(pairing.weights);
}
