#include "analysis/activities.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/text.h"

enum { LEAST_SHARE = 10 /* one in so many */, MAX_OUTER_DEPTH = 32 };

struct item {
    struct weighted_sample weighted;
    const struct wait_facts *facts;
    frame_list frames;
    const char *through;
};

/* Each pass groups the items that are left, and makes lines of the groups that are large enough. */
struct pass {
    enum { BY_LINE_OF_CODE, BY_INNER_FUNCTIONS, BY_OUTER_FUNCTIONS } key;
    size_t depth;
    bool takes_all;
};

struct summary {
    const struct wait_context *context;
    ARRAY(struct item) left;
    int64_t least;
    activity_list lines;
};

struct group {
    const struct item *heaviest;
    struct activity_share line;
    size_t common; /* how many of the innermost functions all its items share */
};

typedef ARRAY(uint64_t) group_key;

static const struct frame *frame_at(const struct summary *summary, const struct item *item,
                                    size_t depth)
{
    return &summary->context->whole->frames.items[item->frames.items[depth]];
}

static void make_key(const struct summary *summary, const struct item *item, struct pass pass,
                     group_key *key)
{
    size_t count = item->frames.count;

    key->count = 0;
    ARRAY_PUSH(*key, pass.key == BY_LINE_OF_CODE ? 0 : (uintptr_t)item->facts->thread_name);
    if (pass.key == BY_LINE_OF_CODE && count) {
        ARRAY_PUSH(*key, (uintptr_t)frame_at(summary, item, 0)->file);
        ARRAY_PUSH(*key, (uint64_t)frame_at(summary, item, 0)->line);
    } else if (pass.key == BY_INNER_FUNCTIONS) {
        ARRAY_PUSH(*key, item->facts->kind);
    }
    for (size_t i = 0; i < pass.depth && i < count; i++)
        ARRAY_PUSH(*key, (uintptr_t)frame_at(summary, item,
                                             pass.key == BY_OUTER_FUNCTIONS ? count - 1 - i : i)
                             ->name);
}

static void join_group(const struct summary *summary, struct group *group, const struct item *item)
{
    struct activity_share *line = &group->line;
    size_t common = 0;

    while (common < MIN(group->common, item->frames.count) &&
           frame_at(summary, item, common)->name ==
               frame_at(summary, group->heaviest, common)->name)
        common++;
    group->common = common;
    line->value += item->weighted.value;
    line->tid = line->tid == item->facts->tid ? line->tid : 0;
    line->thread = line->thread == item->facts->thread_name ? line->thread : intern("");
    line->through = line->through == item->through ? line->through : intern("");
    line->wait = line->wait == intern(wait_kind_name(item->facts->kind)) ? line->wait : NULL;
}

static void add_line(struct summary *summary, struct group *group, struct pass pass)
{
    const frame_list *frames = &group->heaviest->frames;
    size_t count = group->common, first = 0;

    if (pass.key == BY_OUTER_FUNCTIONS && count < frames->count) {
        count = MIN(pass.depth, frames->count);
        first = frames->count - count;
        group->line.wait = NULL;
        group->line.through = intern("");
    }
    group->line.path =
        path_of_frames(summary->context, count ? frames->items + first : NULL, count);
    group->line.sample = source_of(summary->context, group->heaviest->weighted.sample);
    ARRAY_PUSH(summary->lines, group->line);
}

static void run_pass(struct summary *summary, struct pass pass)
{
    struct key_table index = {0};
    struct group *groups = xcalloc(summary->left.count, sizeof(*groups));
    uint32_t *ids = xcalloc(summary->left.count, sizeof(*ids));
    int64_t least = pass.takes_all ? 0 : summary->least;
    group_key key = {0};
    size_t kept = 0;

    for (size_t i = 0; i < summary->left.count; i++) {
        const struct item *item = &summary->left.items[i];

        make_key(summary, item, pass, &key);
        ids[i] = key_table_add(&index, key.items, key.count * sizeof(*key.items), NULL);
        if (!groups[ids[i]].heaviest)
            groups[ids[i]] = (struct group){item,
                                            {item->facts->thread_name, item->facts->tid,
                                             .wait = intern(wait_kind_name(item->facts->kind)),
                                             .through = item->through},
                                            item->frames.count};
        join_group(summary, &groups[ids[i]], item);
    }
    for (size_t i = 0; i < key_table_count(&index); i++)
        if (groups[i].line.value >= least)
            add_line(summary, &groups[i], pass);
    for (size_t i = 0; i < summary->left.count; i++) {
        if (groups[ids[i]].line.value >= least)
            free(summary->left.items[i].frames.items);
        else
            summary->left.items[kept++] = summary->left.items[i];
    }
    summary->left.count = kept;
    key_table_release(&index);
    free(key.items);
    free(ids);
    free(groups);
}

static int heaviest_item_first(const void *left, const void *right, void *unused)
{
    const struct weighted_sample *a = left, *b = right;

    (void)unused;
    return a->value != b->value ? COMPARE(b->value, a->value) : COMPARE(a->sample, b->sample);
}

static struct summary begin_summary(const struct wait_context *context,
                                    const weighted_samples *samples)
{
    struct summary summary = {.context = context};

    for (size_t i = 0; i < samples->count; i++) {
        struct item item = {samples->items[i],
                            .facts = facts_of(context, samples->items[i].sample)};

        if (item.weighted.value <= 0)
            continue;
        item.through = list_own_frames(context, item.weighted.sample, &item.frames);
        summary.least += item.weighted.value;
        ARRAY_PUSH(summary.left, item);
    }
    summary.least /= LEAST_SHARE;
    ARRAY_SORT(summary.left, heaviest_item_first, NULL);
    return summary;
}

static activity_list end_summary(struct summary *summary)
{
    free(summary->left.items);
    activities_sort(&summary->lines);
    return summary->lines;
}

activity_list sum_by_line(const struct wait_context *context, const weighted_samples *samples)
{
    struct summary summary = begin_summary(context, samples);

    run_pass(&summary, (struct pass){BY_LINE_OF_CODE, 2, false});
    run_pass(&summary, (struct pass){BY_LINE_OF_CODE, 1, true});
    return end_summary(&summary);
}

activity_list sum_by_function(const struct wait_context *context, const weighted_samples *samples)
{
    struct summary summary = begin_summary(context, samples);

    run_pass(&summary, (struct pass){BY_INNER_FUNCTIONS, 2, false});
    run_pass(&summary, (struct pass){BY_INNER_FUNCTIONS, 1, false});
    for (size_t depth = MAX_OUTER_DEPTH; depth > 0 && summary.left.count; depth--)
        run_pass(&summary, (struct pass){BY_OUTER_FUNCTIONS, depth, false});
    run_pass(&summary, (struct pass){BY_INNER_FUNCTIONS, 1, true});
    return end_summary(&summary);
}

static int heaviest_line_first(const void *left, const void *right, void *unused)
{
    const struct activity_share *a = left, *b = right;

    (void)unused;
    return a->value != b->value ? COMPARE(b->value, a->value) : COMPARE(a->sample, b->sample);
}

void activities_sort(activity_list *activities)
{
    ARRAY_SORT(*activities, heaviest_line_first, NULL);
}

void activities_release(activity_list *activities)
{
    for (size_t i = 0; i < activities->count; i++)
        free(activities->items[i].path.items);
    free(activities->items);
}
