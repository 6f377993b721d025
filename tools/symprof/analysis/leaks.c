#include "analysis/leaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/own_code.h"
#include "analysis/runtime_blocks.h"
#include "util/text.h"

struct finder {
    const struct report *report;
    struct leaks *leaks;
    bool *is_own;
    uint32_t counterpart_type;
    struct key_table program_index, runtime_index;
};

static struct caller mere_name(const char *name)
{
    return (struct caller){NO_ID, intern(name), intern(""), .module = intern("")};
}

/* It is scaled and signed as the sample's cost is. */
static double counterpart_of(const struct finder *finder, const struct report_sample *sample)
{
    const int64_t *values = sample_values(finder->report->profile, sample->source);

    if (finder->counterpart_type == NO_ID)
        return 0;
    return (double)values[finder->counterpart_type] * (double)sample->cost.value /
           (double)values[finder->report->type_index];
}

static void add_cost(const struct finder *finder, struct leak *leak,
                     const struct report_sample *sample)
{
    cost_add(&leak->place.cost, sample->cost);
    leak->counterpart += counterpart_of(finder, sample);
}

static struct leak *leak_at(leak_list *list, struct key_table *index, struct caller place)
{
    uint32_t id = number_caller(index, &place);

    if (id >= list->count)
        ARRAY_PUSH(*list, (struct leak){.place = place});
    return &list->items[id];
}

static void add_sample(struct finder *finder, const struct report_sample *sample)
{
    const struct report *report = finder->report;
    struct leaks *leaks = finder->leaks;
    size_t depth = 0;

    while (depth < sample->depth && !finder->is_own[sample->frames[depth]])
        depth++;

    const char *purpose = runtime_purpose(report, sample, depth);
    if (purpose) {
        add_cost(finder, leak_at(&leaks->of_runtimes, &finder->runtime_index, mere_name(purpose)),
                 sample);
        return;
    }

    bool is_own = depth < sample->depth;
    struct leak *leak =
        leak_at(&leaks->of_program, &finder->program_index,
                sample->depth ? caller_of_frame(report, sample->frames[is_own ? depth : 0], is_own)
                              : mere_name("<unknown>"));

    add_cost(finder, leak, sample);
    add_cost(finder, &leaks->program_total, sample);
    if (llabs(sample->cost.value) > leak->through_weight) {
        leak->through_weight = llabs(sample->cost.value);
        leak->through =
            is_own && depth ? report->frames.items[sample->frames[depth - 1]].name : NULL;
    }
}

/* In a comparison, what grew comes before what shrank. */
static int largest_first(const void *left, const void *right, void *unused)
{
    const struct caller *a = &((const struct leak *)left)->place;
    const struct caller *b = &((const struct leak *)right)->place;
    int order = COMPARE(b->cost.value, a->cost.value);

    (void)unused;
    if (!order)
        order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->line, b->line);
}

static void tidy(leak_list *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].place.cost.value)
            list->items[kept++] = list->items[i];
    list->count = kept;
    ARRAY_SORT(*list, largest_first, NULL);
}

struct leaks find_leaks(const struct report *report)
{
    struct leaks leaks = {0};
    struct finder finder = {report, &leaks, find_own_frames(report),
                            .counterpart_type = find_extent_type(report->profile, HEAP_IN_USE,
                                                                 !report->measure.counts_blocks)};

    leaks.has_counterparts = finder.counterpart_type != NO_ID;
    for (size_t i = 0; i < report->samples.count; i++)
        add_sample(&finder, &report->samples.items[i]);
    tidy(&leaks.of_program);
    tidy(&leaks.of_runtimes);
    key_table_release(&finder.program_index);
    key_table_release(&finder.runtime_index);
    free(finder.is_own);
    return leaks;
}

void leaks_release(struct leaks *leaks)
{
    free(leaks->of_program.items);
    free(leaks->of_runtimes.items);
}
