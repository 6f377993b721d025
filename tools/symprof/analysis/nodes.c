#include "analysis/nodes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/metadata.h"
#include "util/text.h"

void node_maker_init(struct node_maker *maker, struct report *report, const struct sites *sites)
{
    *maker =
        (struct node_maker){report, sites, .frames = xcalloc(sites->all.count, sizeof(uint32_t))};
}

void node_maker_release(struct node_maker *maker)
{
    free(maker->frames);
    key_table_release(&maker->names);
}

static bool is_pseudo(const char *name)
{
    return name[0] == '[' &&
           (starts_with(name, FRAME_TRUNCATED_PREFIX) || starts_with(name, FRAME_LOST_PREFIX) ||
            strcmp(name, FRAME_OMITTED) == 0 || strcmp(name, FRAME_IN_KERNEL) == 0);
}

static const char *with_position(const char *name, const char *file, int64_t line)
{
    if (!*file)
        return name;
    return line > 0 ? intern_format("%s %s:%" PRId64, name, file, line)
                    : intern_format("%s %s", name, file);
}

/* A function's unmatched lines are one row, since only their sum can be compared. */
static const char *line_name(const struct site *site, const char *file)
{
    if (site->match & LINE_UNMATCHED)
        return intern_format("%s (unmatched lines)", site->name);

    if (site->match & LINE_OF_BASE)
        return intern_format(
            "%s in the base",
            with_position(site->name, base_name(site->recorded->file), site->line));
    return with_position(site->name, file, site->line);
}

static const char *module_name(const struct site *site)
{
    if (*site->module)
        return intern(base_name(site->module));
    return is_pseudo(site->name) ? site->name : intern("<unknown>");
}

static const char *node_name(const struct report *report, const struct site *site)
{
    uint64_t address = report->profile->locations.items[site->location].address;
    /* Two builds seldom share a folder. */
    const char *file = report->is_comparison ? intern(base_name(site->file)) : site->file;

    switch (report->options->granularity) {
    case BY_FILE_FUNCTION:
        return with_position(site->name, file, 0);
    case BY_LINE:
        return line_name(site, file);
    case BY_FILE:
        if (*file)
            return file;
        return *site->module && *site->module != '[' ? intern_format("[%s]", module_name(site))
                                                     : module_name(site);
    case BY_ADDRESS:
        return with_position(address ? intern_format("%016" PRIx64 " %s", address, site->name)
                                     : site->name,
                             file, site->line);
    case BY_MODULE:
        return module_name(site);
    default:
        return site->name;
    }
}

static bool groups_functions(const struct report *report)
{
    return report->options->granularity == BY_FILE || report->options->granularity == BY_MODULE;
}

static uint32_t add_frame(struct node_maker *maker, const struct site *site)
{
    struct report *report = maker->report;
    const char *name = node_name(report, site);
    bool added;
    struct frame frame = {
        .node = key_table_add(&maker->names, &name, sizeof(name), &added),
        .location = site->location,
        .function = site->function,
        .is_inlined = site->is_inlined && !groups_functions(report),
        .name = site->name,
        .file = site->match & LINE_OF_BASE ? site->recorded->file : site->file,
        .line = site->line,
        .match = site->match,
        .recorded = site->recorded,
    };

    if (added) {
        struct node node = {.name = name, .file = site->function_file, .module = site->module};

        node.is_jit =
            location_is_jit(report->profile, &report->profile->locations.items[site->location]);
        if (site->function != NO_ID && !groups_functions(report))
            node.sharers = report->profile->functions.items[site->function].sharers;
        node.is_pseudo = is_pseudo(name);
        ARRAY_PUSH(report->nodes, node);
    }
    report->nodes.items[frame.node].has_inlined |= frame.is_inlined;
    report->nodes.items[frame.node].has_physical |= !frame.is_inlined;
    ARRAY_PUSH(report->frames, frame);
    return (uint32_t)report->frames.count - 1;
}

void node_maker_convert(struct node_maker *maker, site_stack *stack)
{
    const struct report *report = maker->report;
    size_t kept = 0;

    for (size_t i = 0; i < stack->count; i++) {
        const struct site *site = &maker->sites->all.items[stack->items[i]];
        uint32_t *known = &maker->frames[stack->items[i]];

        if (report->options->no_inlines && site->is_inlined)
            continue;
        if (!*known)
            *known = add_frame(maker, site) + 1;
        if (!kept || !groups_functions(report) ||
            report->frames.items[*known - 1].node !=
                report->frames.items[stack->items[kept - 1]].node)
            stack->items[kept++] = *known - 1;
    }
    stack->count = kept;
}

void sum_node_costs(struct report *report)
{
    /* Compact copies of what the inner loop touches, so that a large profile stays in the cache. */
    struct tally {
        struct cost cum;
        size_t last_sample;
    } *tallies = xcalloc(report->nodes.count, sizeof(*tallies));
    uint32_t *nodes = xcalloc(report->frames.count, sizeof(*nodes));

    for (size_t i = 0; i < report->frames.count; i++)
        nodes[i] = report->frames.items[i].node;
    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];

        if (i + 1 < report->samples.count)
            for (size_t depth = 0; depth < sample[1].depth; depth++)
                __builtin_prefetch(&tallies[nodes[sample[1].frames[depth]]]);
        cost_add(&report->selected, sample->cost);
        if (sample->depth)
            cost_add(&report->nodes.items[nodes[sample->frames[0]]].flat, sample->cost);
        for (size_t depth = 0; depth < sample->depth; depth++) {
            struct tally *tally = &tallies[nodes[sample->frames[depth]]];

            if (tally->last_sample != i + 1)
                cost_add(&tally->cum, sample->cost);
            tally->last_sample = i + 1;
        }
    }
    for (size_t i = 0; i < report->nodes.count; i++)
        report->nodes.items[i].cum = tallies[i].cum;
    free(tallies);
    free(nodes);
}
