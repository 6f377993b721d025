#include "views/flame/boxes.h"

#include <stdlib.h>
#include <string.h>

#include "format/metadata.h"
#include "util/text.h"

struct flame_builder {
    flame_boxes boxes; /* each after its parent */
    struct key_table index;
};

static const char *label_text(const struct report *report, const struct report_sample *sample,
                              const char *key)
{
    const struct label *label = profile_find_label(report->profile, sample->labels, key);

    return intern(label ? label->text : "");
}

static bool has_several_programs(const struct report *report)
{
    const struct report_sample *samples = report->samples.items;

    for (size_t i = 1; i < report->samples.count; i++)
        if (label_text(report, &samples[i], PROGRAM_LABEL) !=
            label_text(report, &samples[0], PROGRAM_LABEL))
            return true;
    return false;
}

/* Adds `box`, which holds one sample's cost, to its like under `parent`. */
static uint32_t add_box(struct flame_builder *builder, uint32_t parent, struct flame_box box)
{
    uint64_t key[] = {parent, box.node, (uintptr_t)box.name};
    bool added;
    uint32_t id = key_table_add(&builder->index, key, sizeof(key), &added);

    if (added) {
        box.parent = parent;
        box.depth = parent == NO_ID ? 0 : builder->boxes.items[parent].depth + 1;
        ARRAY_PUSH(builder->boxes, box);
    } else {
        cost_add(&builder->boxes.items[id].cost, box.cost);
        builder->boxes.items[id].is_inlined &= box.is_inlined;
    }
    return id;
}

static struct flame_box made_up_box(const char *name, enum frame_kind kind, struct cost cost)
{
    return (struct flame_box){.name = intern(name), .node = NO_ID, .kind = kind, .cost = cost};
}

static void add_sample(struct flame_builder *builder, const struct report *report,
                       const struct report_sample *sample, bool by_program)
{
    struct cost cost = drawn_cost(sample);
    uint32_t at = add_box(builder, NO_ID, made_up_box("all", KIND_GROUP, cost));

    if (by_program) {
        const char *program = label_text(report, sample, PROGRAM_LABEL);

        at = add_box(builder, at, made_up_box(*program ? program : "(no label)", KIND_GROUP, cost));
    }
    for (size_t depth = sample->depth; depth-- > 0;) {
        const struct frame *frame = &report->frames.items[sample->frames[depth]];
        const struct node *node = &report->nodes.items[frame->node];

        at = add_box(builder, at,
                     (struct flame_box){.name = node->name,
                                        .node = frame->node,
                                        .kind = node_kind(node),
                                        .is_inlined = frame->is_inlined,
                                        .cost = cost});
    }
    if (strcmp(builder->boxes.items[at].name, FRAME_IN_KERNEL) == 0)
        return;
    if (strcmp(label_text(report, sample, LABEL_MODE), MODE_KERNEL) == 0)
        add_box(builder, at, made_up_box("[kernel]", KIND_KERNEL, cost));
    else if (strcmp(label_text(report, sample, LABEL_STATE), STATE_BLOCKED) == 0)
        add_box(builder, at, made_up_box("[blocked]", KIND_BLOCKED, cost));
}

static int by_depth_then_weight(const void *a, const void *b, void *boxes)
{
    const struct flame_box *first = (const struct flame_box *)boxes + *(const uint32_t *)a;
    const struct flame_box *second = (const struct flame_box *)boxes + *(const uint32_t *)b;
    int order = COMPARE(first->depth, second->depth);

    if (!order)
        order = COMPARE(cost_weight(second->cost), cost_weight(first->cost));
    return order ? order : strcmp(first->name, second->name);
}

static void place_boxes(flame_boxes *boxes)
{
    uint32_t *order = xcalloc(boxes->count, sizeof(*order));
    int64_t *filled = xcalloc(boxes->count, sizeof(*filled));

    for (uint32_t i = 0; i < boxes->count; i++)
        order[i] = i;
    sort_items(order, boxes->count, sizeof(*order), by_depth_then_weight, boxes->items);
    for (size_t i = 1; i < boxes->count; i++) {
        struct flame_box *box = &boxes->items[order[i]];

        box->start = boxes->items[box->parent].start + filled[box->parent];
        filled[box->parent] += cost_weight(box->cost);
    }
    free(filled);
    free(order);
}

static int by_start_then_depth(const void *a, const void *b, void *unused)
{
    const struct flame_box *first = a, *second = b;
    int order = COMPARE(first->start, second->start);

    (void)unused;
    return order ? order : COMPARE(first->depth, second->depth);
}

flame_boxes build_flame_boxes(const struct report *report)
{
    struct flame_builder builder = {0};
    bool by_program = has_several_programs(report);

    add_box(&builder, NO_ID, made_up_box("all", KIND_GROUP, (struct cost){0}));
    for (size_t i = 0; i < report->samples.count; i++)
        if (report->samples.items[i].cost.value)
            add_sample(&builder, report, &report->samples.items[i], by_program);
    key_table_release(&builder.index);
    place_boxes(&builder.boxes);
    ARRAY_SORT(builder.boxes, by_start_then_depth, NULL);
    return builder.boxes;
}
