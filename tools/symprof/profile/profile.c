#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/metadata.h"
#include "util/text.h"
#include "util/units.h"

void profile_release(struct profile *profile)
{
    free(profile->types.items);
    free(profile->mappings.items);
    free(profile->functions.items);
    free(profile->locations.items);
    free(profile->lines.items);
    free(profile->samples.items);
    free(profile->values.items);
    free(profile->processes.items);
    free(profile->counterparts);
    free((void *)profile->comments.items);
    timeline_release(&profile->timeline);
    key_table_release(&profile->stacks);
    key_table_release(&profile->label_sets);
    key_table_release(&profile->mapping_index);
    key_table_release(&profile->function_index);
    key_table_release(&profile->location_index);
    key_table_release(&profile->sample_index);
    key_table_release(&profile->comment_index);
    *profile = (struct profile){0};
}

uint32_t profile_add_mapping(struct profile *profile, const struct mapping *mapping)
{
    struct mapping copy = *mapping;
    bool added;

    copy.path = intern(copy.path);
    copy.build_id = intern(copy.build_id);
    copy.binary = intern(copy.binary);
    copy.remedy = intern(copy.remedy);
    if (!copy.is_generated)
        copy.process = NO_ID;

    /* Only a file's code is the same wherever it is loaded. */
    bool is_movable = !copy.is_generated && (*copy.path || *copy.build_id);
    uint64_t key[] = {(uintptr_t)copy.path, (uintptr_t)copy.build_id,    copy.limit - copy.start,
                      copy.offset,          is_movable ? 0 : copy.start, copy.process,
                      copy.fingerprint};
    uint32_t id = key_table_add(&profile->mapping_index, key, sizeof(key), &added);

    if (added)
        ARRAY_PUSH(profile->mappings, copy);
    profile->mappings.items[id].is_main |= copy.is_main;
    return id;
}

uint32_t profile_add_function(struct profile *profile, const struct function *function)
{
    uint64_t key[] = {(uintptr_t)function->name, (uintptr_t)function->system_name,
                      (uintptr_t)function->file, (uint64_t)function->start_line,
                      (uintptr_t)function->sharers};
    bool added;
    uint32_t id = key_table_add(&profile->function_index, key, sizeof(key), &added);

    if (added)
        ARRAY_PUSH(profile->functions, *function);
    return id;
}

uint32_t profile_add_bare_frame(struct profile *profile, const char *name)
{
    struct function function = {intern(name), intern(name), intern(""), 0, NULL};
    struct line line = {.function = profile_add_function(profile, &function)};

    return profile_add_location(profile, NO_ID, 0, &line, 1);
}

static uint32_t add_location(struct profile *profile, uint32_t mapping, uint64_t address,
                             const struct line *lines, size_t line_count, bool is_of_base)
{
    uint64_t usual[16];
    size_t words = 0, needed = 2 + 2 * line_count;
    uint64_t *key = needed <= COUNT_OF(usual) ? usual : xcalloc(needed, sizeof(*key));
    bool added;

    key[words++] = (uint64_t)is_of_base << 32 | mapping;
    key[words++] = address;
    for (size_t i = 0; i < line_count; i++) {
        key[words++] = lines[i].function;
        key[words++] = (uint64_t)lines[i].number;
    }
    uint32_t id = key_table_add(&profile->location_index, key, words * sizeof(*key), &added);
    if (key != usual)
        free(key);

    if (added) {
        ARRAY_PUSH(profile->locations, (struct location){.address = address, .mapping = mapping});
        profile_set_lines(profile, id, lines, line_count);
    }
    return id;
}

uint32_t profile_add_location(struct profile *profile, uint32_t mapping, uint64_t address,
                              const struct line *lines, size_t line_count)
{
    return add_location(profile, mapping, address, lines, line_count, false);
}

uint32_t profile_add_base_location(struct profile *profile, uint32_t mapping, uint64_t address,
                                   const struct line *lines, size_t line_count)
{
    const char *symbol = line_count ? profile->functions.items[lines->function].system_name : "";
    const char *colon = strrchr(symbol, ':');

    return add_location(profile, mapping, address, lines, line_count,
                        (colon && colon[1] >= '0' && colon[1] <= '9') ||
                            (!address && line_count && lines->number > 0));
}

void profile_set_lines(struct profile *profile, uint32_t location, const struct line *lines,
                       size_t count)
{
    profile->locations.items[location].first_line = profile->lines.count;
    profile->locations.items[location].line_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        struct line line = lines[i];

        if (!line.file || !*line.file)
            line.file = profile->functions.items[line.function].file;
        ARRAY_PUSH(profile->lines, line);
    }
}

uint32_t profile_add_stack(struct profile *profile, const uint32_t *locations, size_t depth)
{
    return key_table_add(&profile->stacks, locations, depth * sizeof(*locations), NULL);
}

static int compare_labels(const void *left, const void *right, void *unused)
{
    const struct label *a = left, *b = right;
    int order = a->key == b->key ? 0 : strcmp(a->key, b->key);

    (void)unused;
    if (!order && a->text != b->text)
        order = strcmp(a->text, b->text);
    return order ? order : COMPARE(a->number, b->number);
}

uint32_t profile_add_labels(struct profile *profile, struct label *labels, size_t count)
{
    sort_items(labels, count, sizeof(*labels), compare_labels, NULL);
    return key_table_add(&profile->label_sets, labels, count * sizeof(*labels), NULL);
}

bool profile_add_sample(struct profile *profile, struct sample sample, const int64_t *values,
                        struct error *error)
{
    for (size_t i = 0; i < profile->types.count; i++) {
        profile->magnitude += values[i] < 0 ? -(uint64_t)values[i] : (uint64_t)values[i];
        if (profile->magnitude > MAX_MAGNITUDE)
            return fail(error, "its values add up to more than the limit of 2^61");
    }

    uint32_t key[] = {sample.stack, sample.labels, sample.is_base};
    bool added;
    uint32_t id = key_table_add(&profile->sample_index, key, sizeof(key), &added);

    if (added) {
        ARRAY_PUSH(profile->samples, sample);
        for (size_t i = 0; i < profile->types.count; i++)
            ARRAY_PUSH(profile->values, 0);
    }
    for (size_t i = 0; i < profile->types.count; i++)
        sample_values(profile, id)[i] += values[i];
    return true;
}

uint32_t profile_find_sample(const struct profile *profile, struct sample sample)
{
    uint32_t key[] = {sample.stack, sample.labels, sample.is_base};

    return key_table_find(&profile->sample_index, key, sizeof(key));
}

void profile_replace_label_sets(struct profile *profile, struct key_table sets, const uint32_t *ids)
{
    bool keeps_ids = key_table_count(&sets) == key_table_count(&profile->label_sets);

    for (uint32_t i = 0; keeps_ids && i < key_table_count(&sets); i++)
        keeps_ids = ids[i] == i;
    key_table_release(&profile->label_sets);
    profile->label_sets = sets;
    if (keeps_ids)
        return;
    for (size_t i = 0; i < profile->samples.count; i++)
        profile->samples.items[i].labels = ids[profile->samples.items[i].labels];
    profile_sum_equal_samples(profile);
}

static bool is_empty_sample(const struct profile *profile, size_t sample)
{
    for (size_t i = 0; i < profile->types.count; i++)
        if (sample_values(profile, sample)[i])
            return false;
    return true;
}

static void add_samples_anew(struct profile *profile, bool keeps_empty)
{
    struct profile old = *profile;
    uint32_t *ids = old.timeline.events.count ? xcalloc(old.samples.count, sizeof(*ids)) : NULL;
    struct error cannot_overflow;

    profile->samples = (__typeof__(profile->samples)){0};
    profile->values = (__typeof__(profile->values)){0};
    profile->sample_index = (struct key_table){0};
    profile->magnitude = 0;
    for (size_t i = 0; i < old.samples.count; i++) {
        struct sample sample = old.samples.items[i];
        bool is_kept = keeps_empty || !is_empty_sample(&old, i);

        if (is_kept)
            profile_add_sample(profile, sample, sample_values(&old, i), &cannot_overflow);
        if (ids)
            ids[i] = is_kept ? profile_find_sample(profile, sample) : NO_ID;
    }
    if (ids)
        timeline_renumber_samples(&profile->timeline, ids);
    free(ids);
    free(old.samples.items);
    free(old.values.items);
    key_table_release(&old.sample_index);
}

void profile_sum_equal_samples(struct profile *profile)
{
    add_samples_anew(profile, true);
}

void profile_label_all(struct profile *profile, struct label label)
{
    uint32_t *ids = xcalloc(key_table_count(&profile->label_sets), sizeof(*ids));
    struct profile renewed = {0};
    ARRAY(struct label) labels = {0};

    label = (struct label){intern(label.key), intern(label.text), intern(label.unit), label.number};
    for (uint32_t set = 0; set < key_table_count(&profile->label_sets); set++) {
        size_t count;
        const struct label *old = profile_labels(profile, set, &count);

        labels.count = 0;
        for (size_t i = 0; i < count; i++)
            ARRAY_PUSH(labels, old[i]);
        if (!profile_find_label(profile, set, label.key))
            ARRAY_PUSH(labels, label);
        ids[set] = profile_add_labels(&renewed, labels.items, labels.count);
    }
    profile_replace_label_sets(profile, renewed.label_sets, ids);
    free(labels.items);
    free(ids);
}

void profile_remove_empty_samples(struct profile *profile)
{
    add_samples_anew(profile, false);
}

void profile_remove_processes(struct profile *profile, const bool *is_gone)
{
    uint32_t *ids = xcalloc(profile->processes.count, sizeof(*ids)), kept = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        ids[i] = is_gone[i] ? NO_ID : kept++;
        if (ids[i] != NO_ID)
            profile->processes.items[ids[i]] = profile->processes.items[i];
    }
    profile->processes.count = kept;
    for (size_t i = 0; i < profile->mappings.count; i++)
        if (profile->mappings.items[i].process != NO_ID)
            profile->mappings.items[i].process = ids[profile->mappings.items[i].process];
    timeline_renumber_processes(&profile->timeline, ids);
    free(ids);
}

uint32_t profile_find_type(const struct profile *profile, struct value_type type)
{
    for (uint32_t i = 0; i < profile->types.count; i++)
        if (profile->types.items[i].type == type.type && profile->types.items[i].unit == type.unit)
            return i;
    return NO_ID;
}

void profile_set_types(struct profile *profile, value_types types)
{
    struct profile old = *profile;

    if (types.count == old.types.count &&
        memcmp(types.items, old.types.items, types.count * sizeof(*types.items)) == 0) {
        free(types.items);
        return;
    }
    profile->types = types;
    profile->values = (__typeof__(profile->values)){0};
    for (size_t i = 0; i < old.samples.count; i++) {
        for (size_t k = 0; k < types.count; k++) {
            uint32_t source = profile_find_type(&old, types.items[k]);

            ARRAY_PUSH(profile->values, source == NO_ID ? 0 : sample_values(&old, i)[source]);
        }
    }
    free(old.types.items);
    free(old.values.items);
}

void profile_add_type(struct profile *profile, const char *type, const char *unit)
{
    ARRAY_PUSH(profile->types, (struct value_type){intern(type), intern(unit)});
}

bool profile_refine_type(struct profile *profile, size_t type, const char *unit,
                         struct error *error)
{
    int64_t parts = parts_in_count(profile->types.items[type].unit);
    int64_t factor = parts ? parts_in_count(unit) / parts : 0;

    if (factor <= 1)
        return true;
    for (size_t i = 0; i < profile->samples.count; i++) {
        int64_t *value = &sample_values(profile, i)[type];
        uint64_t growth;

        if (__builtin_mul_overflow(llabs(*value), factor - 1, &growth) ||
            growth > MAX_MAGNITUDE - profile->magnitude)
            return fail(error, "with fractions, the values add up to more than the limit of 2^61");
        profile->magnitude += growth;
        *value *= factor;
    }
    profile->types.items[type].unit = intern(unit);
    return true;
}

void profile_add_cpu_types(struct profile *profile)
{
    profile_add_type(profile, "samples", "count");
    profile_add_type(profile, "cpu", "nanoseconds");
    profile->period_type = profile->types.items[profile->types.count - 1];
}

size_t profile_default_type(const struct profile *profile)
{
    for (size_t i = 0; i < profile->types.count; i++)
        if (profile->types.items[i].type == profile->default_type)
            return i;
    return profile->types.count - 1;
}

const char *profile_type_names(const struct profile *profile)
{
    const char *names = "";

    for (size_t i = 0; i < profile->types.count; i++)
        names = intern_format("%s%s%s/%s", names, i ? ", " : "", profile->types.items[i].type,
                              profile->types.items[i].unit);
    return names;
}

void profile_add_comment(struct profile *profile, const char *comment)
{
    bool added;

    key_table_add(&profile->comment_index, comment, strlen(comment), &added);
    if (added)
        ARRAY_PUSH(profile->comments, intern(comment));
}

const uint32_t *profile_stack(const struct profile *profile, uint32_t stack, size_t *depth)
{
    const uint32_t *locations = key_table_key(&profile->stacks, stack, depth);

    *depth /= sizeof(*locations);
    return locations;
}

bool is_stackless_kernel_time(const struct profile *profile, uint32_t stack)
{
    size_t depth;
    const uint32_t *locations = profile_stack(profile, stack, &depth);

    return depth == 1 && strcmp(location_name(profile, locations[0]), FRAME_IN_KERNEL) == 0;
}

bool is_lost_time(const struct profile *profile, uint32_t stack)
{
    size_t depth;
    const uint32_t *locations = profile_stack(profile, stack, &depth);

    return depth == 1 && starts_with(location_name(profile, locations[0]), FRAME_LOST_PREFIX);
}

const struct label *profile_labels(const struct profile *profile, uint32_t labels, size_t *count)
{
    const struct label *set = key_table_key(&profile->label_sets, labels, count);

    *count /= sizeof(*set);
    return set;
}

const struct label *profile_find_label(const struct profile *profile, uint32_t labels,
                                       const char *key)
{
    size_t count;
    const struct label *set = profile_labels(profile, labels, &count);

    for (size_t i = 0; i < count; i++)
        if (strcmp(set[i].key, key) == 0)
            return &set[i];
    return NULL;
}

const char *profile_owner_of(const struct profile *profile, uint32_t labels, const char *key)
{
    bool is_pid = strcmp(key, LABEL_PID) == 0;
    /* A program may have a label of that name, which says nothing about its processes. */
    const struct label *owner =
        is_pid && profile->has_titles ? profile_find_label(profile, labels, TITLE_LABEL) : NULL;

    if (is_pid && !owner)
        owner = profile_find_label(profile, labels, PROGRAM_LABEL);
    else if (strcmp(key, LABEL_TID) == 0)
        owner = profile_find_label(profile, labels, LABEL_THREAD);
    return owner ? owner->text : intern("");
}

const char *label_value(const struct label *label)
{
    return *label->text ? label->text : intern_format("%" PRId64, label->number);
}
