#include "profile/merge.h"

#include <stdlib.h>
#include <string.h>

#include "format/metadata.h"
#include "profile/facts.h"
#include "profile/heap.h"
#include "profile/identity.h"
#include "profile/kinds.h"
#include "profile/parts.h"
#include "profile/runs.h"
#include "profile/timeline.h"
#include "util/numbers.h"
#include "util/text.h"

/* Each array gives the sum's id for one of the part's. */
struct merger {
    struct profile *sum;
    const struct profile *part;
    const struct merge_rules *rules;
    uint32_t *processes, *mappings, *functions, *locations, *label_sets;
    uint32_t *samples; /* NULL if the part has no events */
};

/* Where one has fractions of a count, so must the other. */
static bool match_precision(struct profile *sum, struct profile *part, struct error *error)
{
    for (size_t i = 0; i < sum->types.count; i++) {
        for (size_t k = 0; k < part->types.count; k++) {
            struct value_type a = sum->types.items[i], b = part->types.items[k];

            if (a.type == b.type && a.unit != b.unit &&
                !(profile_refine_type(sum, i, b.unit, error) &&
                  profile_refine_type(part, k, a.unit, error)))
                return false;
        }
    }
    return true;
}

static void keep_source_facts(struct profile *sum, const struct profile *base)
{
    for (size_t i = 0; i < base->comments.count; i++) {
        const char *comment = base->comments.items[i];

        if (starts_with(comment, SAVED_SOURCE) || starts_with(comment, SAVED_MARKS))
            profile_add_comment(sum, intern_format(SAVED_OF_BASE "%s", comment));
    }
}

static bool merge_header(const struct merger *merger, struct error *error)
{
    struct profile *sum = merger->sum;
    const struct profile *part = merger->part;

    if (!sum->types.count) {
        for (size_t i = 0; i < part->types.count; i++)
            ARRAY_PUSH(sum->types, part->types.items[i]);
        sum->period_type = part->period_type;
        sum->period = part->period;
        sum->written_ns = part->written_ns;
        sum->default_type = part->default_type;
        sum->doc_url = part->doc_url;
        sum->drop_frames = part->drop_frames;
        sum->keep_frames = part->keep_frames;
    }
    if (merger->rules->as_base && !sum->base_written_ns)
        sum->base_written_ns = part->time_ns ? part->time_ns : part->written_ns;
    if (!merge_types(sum, part, error))
        return false;

    if (merger->rules->as_base) {
        keep_source_facts(sum, part);
        return true;
    }
    if (part->time_ns && (!sum->time_ns || part->time_ns < sum->time_ns))
        sum->time_ns = part->time_ns;
    sum->duration_ns = saturating_add(sum->duration_ns, part->duration_ns);
    for (size_t i = 0; i < part->comments.count; i++)
        profile_add_comment(sum, part->comments.items[i]);
    return true;
}

static bool lists_identity(const struct merge_rules *rules, int64_t pid, const char *identity)
{
    uint64_t key[] = {(uint64_t)pid, (uintptr_t)identity};

    return key_table_find(rules->identities, key, sizeof(key)) != NO_ID;
}

static bool wants_process(const struct merge_rules *rules, int64_t pid, const char *identity)
{
    if (rules->pids && key_table_find(rules->pids, &pid, sizeof(pid)) == NO_ID)
        return false;
    return !rules->identities || !*identity || lists_identity(rules, pid, identity) ||
           lists_identity(rules, pid, intern(""));
}

static void merge_processes(const struct merger *merger)
{
    for (size_t i = 0; i < merger->part->processes.count; i++) {
        struct process process = merger->part->processes.items[i];

        merger->processes[i] = NO_ID;
        if (!wants_process(merger->rules, process.pid, process_identity(&process)))
            continue;
        if (merger->rules->as_base)
            process.base = 1;
        if (merger->rules->joins && merger->rules->joins[i] != NO_ID) {
            merger->processes[i] = merger->rules->joins[i];
            process_join_part(&merger->sum->processes.items[merger->processes[i]], &process);
            continue;
        }
        merger->processes[i] = (uint32_t)merger->sum->processes.count;
        ARRAY_PUSH(merger->sum->processes, process);
    }
}

static void merge_code(const struct merger *merger)
{
    struct profile *sum = merger->sum;
    const struct profile *part = merger->part;
    ARRAY(struct line) lines = {0};

    for (size_t i = 0; i < part->mappings.count; i++) {
        struct mapping mapping = part->mappings.items[i];

        if (mapping.process != NO_ID)
            mapping.process = merger->processes[mapping.process];
        merger->mappings[i] = profile_add_mapping(sum, &mapping);
    }
    for (size_t i = 0; i < part->functions.count; i++)
        merger->functions[i] = profile_add_function(sum, &part->functions.items[i]);

    for (size_t i = 0; i < part->locations.count; i++) {
        const struct location *location = &part->locations.items[i];
        uint64_t address = location->address;
        uint32_t mapping = location->mapping;

        if (mapping != NO_ID) {
            mapping = merger->mappings[mapping];
            if (address)
                address += sum->mappings.items[mapping].start -
                           part->mappings.items[location->mapping].start;
        }
        lines.count = 0;
        for (size_t k = 0; k < location->line_count; k++) {
            struct line line = location_lines(part, location)[k];

            line.function = merger->functions[line.function];
            ARRAY_PUSH(lines, line);
        }
        merger->locations[i] =
            merger->rules->as_base
                ? profile_add_base_location(sum, mapping, address, lines.items, lines.count)
                : profile_add_location(sum, mapping, address, lines.items, lines.count);
    }
    free(lines.items);
}

/* Blocks keep their process, which tells whether a relative holds the same ones. */
static bool is_always_needed(const struct label *label, bool is_of_blocks)
{
    if (strcmp(label->key, LABEL_PID) == 0 || strcmp(label->key, IDENTITY_LABEL) == 0)
        return is_of_blocks;
    return strcmp(label->key, LABEL_MODE) == 0 || is_run_label(label) || is_heap_label(label);
}

/* A set whose process is not wanted becomes NO_ID. */
static void merge_labels(const struct merger *merger)
{
    const struct profile *part = merger->part;
    int64_t only_pid = part->processes.count == 1 ? part->processes.items[0].pid : -1;
    ARRAY(struct label) kept = {0};

    for (uint32_t id = 0; id < key_table_count(&part->label_sets); id++) {
        const struct label *pid = profile_find_label(part, id, LABEL_PID);
        const struct label *identity = profile_find_label(part, id, IDENTITY_LABEL);
        bool is_of_blocks = profile_find_label(part, id, LABEL_BYTES);
        /* Every report on wall-clock time looks for deadlocks and idle threads. */
        bool keeps_all = merger->rules->keep_labels || profile_find_label(part, id, LABEL_STATE);
        size_t count;
        const struct label *labels = profile_labels(part, id, &count);

        kept.count = 0;
        for (size_t i = 0; i < count; i++)
            if (keeps_all || is_always_needed(&labels[i], is_of_blocks))
                ARRAY_PUSH(kept, labels[i]);
        merger->label_sets[id] = wants_process(merger->rules, pid ? pid->number : only_pid,
                                               identity ? identity->text : "")
                                     ? profile_add_labels(merger->sum, kept.items, kept.count)
                                     : NO_ID;
    }
    free(kept.items);
}

static bool merge_samples(const struct merger *merger, struct error *error)
{
    struct profile *sum = merger->sum;
    const struct profile *part = merger->part;
    int64_t *values = xcalloc(sum->types.count, sizeof(*values));
    ARRAY(uint32_t) stack = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < part->samples.count; i++) {
        struct sample sample = part->samples.items[i];
        size_t depth;
        const uint32_t *locations = profile_stack(part, sample.stack, &depth);

        sample.labels = merger->label_sets[sample.labels];
        if (merger->samples)
            merger->samples[i] = NO_ID;
        if (sample.labels == NO_ID)
            continue;
        ARRAY_RESERVE(stack, depth);
        for (size_t k = 0; k < depth; k++)
            stack.items[k] = merger->locations[locations[k]];
        for (size_t k = 0; k < sum->types.count; k++) {
            uint32_t type = profile_find_type(part, sum->types.items[k]);

            values[k] = type == NO_ID ? 0 : sample_values(part, i)[type];
        }
        sample.stack = profile_add_stack(sum, stack.items, depth);
        sample.is_base |= merger->rules->as_base;
        ok = profile_add_sample(sum, sample, values, error);
        if (merger->samples)
            merger->samples[i] = profile_find_sample(sum, sample);
    }
    free(stack.items);
    free(values);
    return ok;
}

static bool add_part(struct profile *sum, const struct profile *part,
                     const struct merge_rules *rules, struct error *error)
{
    struct merger merger = {
        .sum = sum,
        .part = part,
        .rules = rules,
        .processes = xcalloc(part->processes.count, sizeof(uint32_t)),
        .mappings = xcalloc(part->mappings.count, sizeof(uint32_t)),
        .functions = xcalloc(part->functions.count, sizeof(uint32_t)),
        .locations = xcalloc(part->locations.count, sizeof(uint32_t)),
        .label_sets = xcalloc(key_table_count(&part->label_sets), sizeof(uint32_t)),
        .samples =
            part->timeline.events.count ? xcalloc(part->samples.count, sizeof(uint32_t)) : NULL,
    };
    bool ok = merge_header(&merger, error);

    if (ok) {
        merge_processes(&merger);
        merge_code(&merger);
        merge_labels(&merger);
        ok = merge_samples(&merger, error) &&
             timeline_merge(sum, &part->timeline, merger.samples, merger.processes, error);
    }
    free(merger.processes);
    free(merger.mappings);
    free(merger.functions);
    free(merger.locations);
    free(merger.label_sets);
    free(merger.samples);
    return ok;
}

bool profile_merge(struct profile *sum, struct profile *part, const struct merge_rules *rules,
                   struct error *error)
{
    if (!sum->types.count && !rules->as_base && !rules->pids) {
        *sum = *part;
        *part = (struct profile){0};
        return true;
    }

    sum->timeline.is_skipped &= !part->timeline.events.count;
    timeline_align(sum, part, rules->as_base);

    bool ok = match_precision(sum, part, error) && add_part(sum, part, rules, error);
    profile_release(part);
    return ok;
}

bool profile_copy(struct profile *copy, const struct profile *profile, struct error *error)
{
    return add_part(copy, profile, &(struct merge_rules){.keep_labels = true}, error);
}
