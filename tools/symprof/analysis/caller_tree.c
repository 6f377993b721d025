#include "analysis/caller_tree.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/frame_match.h"
#include "analysis/own_code.h"
#include "analysis/sites.h"
#include "util/text.h"

enum { MAX_PATH_LENGTH = 100 };
enum { MATCHES = 1, IS_OWN = 2 };

struct builder {
    struct caller_tree *tree;
    const struct report *report;
    uint8_t *traits; /* for each frame */
    bool starts_at_allocator;
    struct key_table callers, own_lines;
};

struct caller caller_of_frame(const struct report *report, uint32_t id, bool is_own)
{
    const struct frame *frame = &report->frames.items[id];
    struct caller caller = {NO_ID, .name = frame->name, .file = intern(""), .is_own = is_own};

    caller.module =
        module_path(report->profile, report->profile->locations.items[frame->location].mapping);
    /* Only the user's lines matter; a library's would split the tree for nothing. */
    if (is_own) {
        /* Lines that are not the new side's, or have no counterpart, count as one. */
        caller.file = frame->match == LINE_MATCHED ? frame->file : caller.file;
        caller.line = frame->match == LINE_MATCHED ? frame->line : 0;
        caller.is_unmatched = frame->match != LINE_MATCHED;
    }
    return caller;
}

static struct caller caller_at(const struct builder *builder, uint32_t id, uint32_t parent)
{
    struct caller caller =
        caller_of_frame(builder->report, id, parent != NO_ID && builder->traits[id] & IS_OWN);

    caller.parent = parent;
    return caller;
}

uint32_t number_caller(struct key_table *index, const struct caller *caller)
{
    uint64_t key[] = {caller->parent,         (uintptr_t)caller->name, (uintptr_t)caller->file,
                      (uint64_t)caller->line, caller->is_own,          caller->is_unmatched};

    return key_table_add(index, key, sizeof(key), NULL);
}

static uint32_t add_caller(struct builder *builder, struct caller caller, struct cost cost)
{
    struct caller_tree *tree = builder->tree;
    uint32_t id = number_caller(&builder->callers, &caller);

    if (id >= tree->callers.count)
        ARRAY_PUSH(tree->callers, caller);
    cost_add(&tree->callers.items[id].cost, cost);
    if (caller.is_own) {
        caller.parent = NO_ID;

        uint32_t line = number_caller(&builder->own_lines, &caller);
        if (line >= tree->own_lines.count)
            ARRAY_PUSH(tree->own_lines, caller);
        cost_add(&tree->own_lines.items[line].cost, cost);
    }
    return id;
}

static bool is_on_path(const struct caller_tree *tree, uint32_t at, const char *name)
{
    while (at != NO_ID && tree->callers.items[at].name != name)
        at = tree->callers.items[at].parent;
    return at != NO_ID;
}

/* Finds where a sample's path begins, and sets `depth` to that of its first caller. */
static bool find_root(const struct builder *builder, const struct report_sample *sample,
                      struct caller *root, size_t *depth)
{
    const uint8_t *traits = builder->traits;
    const uint32_t *frames = sample->frames;
    size_t at = 0;

    if (builder->starts_at_allocator) {
        *root =
            (struct caller){NO_ID, intern("[any allocation]"), intern(""), .module = intern("")};
        *depth = 0;
        return true;
    }
    while (at < sample->depth && !(traits[frames[at]] & MATCHES))
        at++;
    if (at == sample->depth)
        return false;
    /* malloc matches _int_malloc too; start from the outermost, unless that is the user's caller.
     */
    while (at + 1 < sample->depth && traits[frames[at + 1]] == traits[frames[at]])
        at++;
    *root = caller_at(builder, frames[at], NO_ID);
    *depth = at + 1;
    return true;
}

static void add_sample(struct builder *builder, const struct report_sample *sample)
{
    const uint8_t *traits = builder->traits;
    const uint32_t *frames = sample->frames;
    size_t depth, length = 0;
    struct caller root;

    if (!find_root(builder, sample, &root, &depth))
        return;

    uint32_t at = add_caller(builder, root, sample->cost);
    cost_add(&builder->tree->total, sample->cost);
    for (; depth < sample->depth && !builder->tree->callers.items[at].is_own; depth++) {
        struct caller caller = caller_at(builder, frames[depth], at);
        /* Of a library's layers of inlined wrappers, the outermost says enough. */
        bool is_wrapped = builder->report->frames.items[frames[depth]].is_inlined &&
                          depth + 1 < sample->depth && !(traits[frames[depth + 1]] & IS_OWN);

        if (caller.is_own || (!is_wrapped && length < MAX_PATH_LENGTH &&
                              !is_on_path(builder->tree, at, caller.name))) {
            at = add_caller(builder, caller, sample->cost);
            length++;
        }
    }
}

void caller_tree_build(struct caller_tree *tree, const struct report *report,
                       struct pattern *pattern)
{
    struct builder builder = {tree, report, .traits = xcalloc(report->frames.count, 1)};
    bool *is_own = find_own_frames(report);

    *tree = (struct caller_tree){0};
    builder.starts_at_allocator = report->measure.heap && pattern_matches(pattern, "malloc");
    for (size_t i = 0; i < report->frames.count; i++) {
        const struct frame *frame = &report->frames.items[i];

        builder.traits[i] =
            (frame_matches(report, frame, pattern) ? MATCHES : 0) | (is_own[i] ? IS_OWN : 0);
    }
    free(is_own);
    for (size_t i = 0; i < report->samples.count; i++)
        add_sample(&builder, &report->samples.items[i]);
    key_table_release(&builder.callers);
    key_table_release(&builder.own_lines);
    free(builder.traits);
}

void caller_tree_release(struct caller_tree *tree)
{
    free(tree->callers.items);
    free(tree->own_lines.items);
}
