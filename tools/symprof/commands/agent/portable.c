#include "commands/agent/portable.h"

#include <stdlib.h>

#include "analysis/sites.h"
#include "profile/pprof_writer.h"
#include "util/printable.h"
#include "util/text.h"

/* In characters, of up to four bytes each. */
enum { MAX_NAME_LENGTH = 4096, MAX_LABEL_LENGTH = 256 };

/* Each array gives the copy's id, plus one, for one of the original's; 0 until it is needed. */
struct copier {
    struct profile *copy;
    const struct profile *original;
    const struct portable_rules *rules;
    uint32_t *mappings, *functions, *locations, *label_sets;
    ARRAY(struct line) lines;
    ARRAY(uint32_t) stack;
};

static const char *clean_name(const char *name)
{
    return printable_within(name, MAX_NAME_LENGTH);
}

static uint32_t copy_mapping(struct copier *copier, uint32_t id)
{
    if (id == NO_ID)
        return NO_ID;
    if (!copier->mappings[id]) {
        struct mapping mapping = copier->original->mappings.items[id];

        mapping.path = clean_name(module_path(copier->original, id));
        mapping.build_id = clean_name(mapping.build_id);
        mapping.remedy = clean_name(mapping.remedy);
        mapping.binary = NULL;
        mapping.process = NO_ID;
        mapping.fingerprint = 0;
        /* The writer moves programs to the front, which would put the ids out of order. */
        mapping.is_main &= !copier->copy->mappings.count;
        copier->mappings[id] = profile_add_mapping(copier->copy, &mapping) + 1;
    }
    return copier->mappings[id] - 1;
}

static uint32_t add_function(struct copier *copier, struct function function)
{
    function.name = clean_name(function.name);
    function.system_name =
        copier->rules->drops_addresses ? function.name : clean_name(function.system_name);
    function.file = clean_name(function.file);
    function.sharers = NULL;
    return profile_add_function(copier->copy, &function);
}

static struct line unnamed_line(struct copier *copier, uint32_t mapping)
{
    const char *name = name_of_unnamed(module_path(copier->original, mapping));

    return (struct line){.function =
                             add_function(copier, (struct function){name, name, "", 0, NULL})};
}

static struct line copy_line(struct copier *copier, struct line line, uint32_t mapping)
{
    const struct function *function = &copier->original->functions.items[line.function];
    uint32_t *id = &copier->functions[line.function];

    if (!*function->name)
        return unnamed_line(copier, mapping);
    if (!*id)
        *id = add_function(copier, *function) + 1;
    return (struct line){*id - 1, line.number,
                         line.file == function->file ? NULL : clean_name(line.file)};
}

static uint32_t copy_location(struct copier *copier, uint32_t id)
{
    if (copier->locations[id])
        return copier->locations[id] - 1;

    const struct location *location = &copier->original->locations.items[id];
    const struct line *lines = location_lines(copier->original, location);
    uint32_t mapping = copy_mapping(copier, location->mapping);
    uint64_t address = copier->rules->drops_addresses ? 0 : location->address;

    if (address && mapping != NO_ID)
        address += copier->copy->mappings.items[mapping].start -
                   copier->original->mappings.items[location->mapping].start;
    copier->lines.count = 0;
    for (size_t i = 0; i < location->line_count; i++)
        ARRAY_PUSH(copier->lines, copy_line(copier, lines[i], location->mapping));
    if (!copier->lines.count)
        ARRAY_PUSH(copier->lines, unnamed_line(copier, location->mapping));

    uint32_t copied = profile_add_location(copier->copy, mapping, address, copier->lines.items,
                                           copier->lines.count);
    copier->locations[id] = copied + 1;
    return copied;
}

static uint32_t copy_stack(struct copier *copier, size_t sample)
{
    const struct profile *original = copier->original;
    size_t depth, limit = copier->rules->max_depth;
    const uint32_t *locations =
        profile_stack(original, original->samples.items[sample].stack, &depth);

    copier->stack.count = 0;
    if (copier->rules->is_folded && copier->rules->is_folded[sample]) {
        ARRAY_PUSH(copier->stack, profile_add_bare_frame(copier->copy, FRAME_FOLDED));
        depth = 0;
    }
    for (size_t i = 0; i < depth; i++) {
        if (limit && depth > limit && i == limit / 2) {
            ARRAY_PUSH(copier->stack, profile_add_bare_frame(copier->copy, FRAME_OMITTED));
            i += depth - limit;
        } else {
            ARRAY_PUSH(copier->stack, copy_location(copier, locations[i]));
        }
    }
    return profile_add_stack(copier->copy, copier->stack.items, copier->stack.count);
}

static bool is_dropped(const struct copier *copier, const char *key)
{
    for (const char *const *each = copier->rules->dropped_labels; each && *each; each++)
        if (strcmp(*each, key) == 0)
            return true;
    return false;
}

static uint32_t copy_labels(struct copier *copier, uint32_t set)
{
    if (copier->label_sets[set])
        return copier->label_sets[set] - 1;

    size_t count, kept = 0;
    const struct label *labels = profile_labels(copier->original, set, &count);
    struct label *copies = xcalloc(count, sizeof(*copies));

    for (size_t i = 0; i < count; i++)
        if ((!i || labels[i].key != labels[i - 1].key) && !is_dropped(copier, labels[i].key))
            copies[kept++] = (struct label){printable_within(labels[i].key, MAX_LABEL_LENGTH),
                                            printable_within(labels[i].text, MAX_LABEL_LENGTH),
                                            printable(labels[i].unit), labels[i].number};
    copier->label_sets[set] = profile_add_labels(copier->copy, copies, kept) + 1;
    free(copies);
    return copier->label_sets[set] - 1;
}

void make_portable(struct profile *copy, const struct profile *original,
                   const struct portable_rules *rules)
{
    struct copier copier = {
        .copy = copy,
        .original = original,
        .rules = rules,
        .mappings = xcalloc(original->mappings.count, sizeof(uint32_t)),
        .functions = xcalloc(original->functions.count, sizeof(uint32_t)),
        .locations = xcalloc(original->locations.count, sizeof(uint32_t)),
        .label_sets = xcalloc(key_table_count(&original->label_sets), sizeof(uint32_t)),
    };
    struct error cannot_overflow;

    copy->period_type = original->period_type;
    copy->period = original->period;
    copy->default_type = original->default_type;
    copy->time_ns = original->time_ns;
    copy->duration_ns = original->duration_ns;
    for (size_t i = 0; i < original->types.count; i++)
        ARRAY_PUSH(copy->types, original->types.items[i]);
    /* pprof takes the first mapping for the program. */
    for (uint32_t i = 0; i < original->mappings.count && !copy->mappings.count; i++)
        if (original->mappings.items[i].is_main)
            copy_mapping(&copier, i);
    for (size_t i = 0; i < original->samples.count; i++) {
        struct sample sample = {.stack = copy_stack(&copier, i)};

        sample.labels = copy_labels(&copier, original->samples.items[i].labels);
        profile_add_sample(copy, sample, sample_values(original, i), &cannot_overflow);
    }
    free(copier.mappings);
    free(copier.functions);
    free(copier.locations);
    free(copier.label_sets);
    free(copier.lines.items);
    free(copier.stack.items);
}

struct bytes pprof_bytes(const struct profile *profile)
{
    char *data;
    size_t size;
    FILE *stream = open_memstream(&data, &size);

    if (stream)
        pprof_write(profile, stream);
    if (!stream || fclose(stream) != 0)
        die("out of memory");
    return (struct bytes){(const uint8_t *)data, size};
}
