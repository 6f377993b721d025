#include "views/flame/boxes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/sites.h"
#include "format/metadata.h"
#include "util/text.h"

struct flame_builder {
    const struct report *report;
    bool is_inverted, by_program;
    flame_boxes boxes; /* each after its parent */
    struct key_table index;
    uint32_t *ends; /* for each sample, its last box */
};

static const char *label_text(const struct report *report, const struct report_sample *sample,
                              const char *key)
{
    const struct label *label = profile_find_label(report->profile, sample->labels, key);

    return intern(label ? label->text : "");
}

/* Two sides that share no program are better seen as one tree. */
static bool splits_by_program(const struct report *report)
{
    struct key_table programs = {0};
    ARRAY(unsigned) sides = {0};
    bool shares_one = !report->is_comparison;

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        const char *name = label_text(report, sample, PROGRAM_LABEL);
        uint32_t id = key_table_add(&programs, (const void *)&name, sizeof(name), NULL);

        if (id >= sides.count)
            ARRAY_PUSH(sides, 0);
        sides.items[id] |= sample->is_base ? SIDE_BASE : SIDE_NEW;
        shares_one |= sides.items[id] == (SIDE_BASE | SIDE_NEW);
    }
    key_table_release(&programs);
    free(sides.items);
    return shares_one && sides.count > 1;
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

static uint32_t add_program(struct flame_builder *builder, uint32_t at,
                            const struct report_sample *sample)
{
    if (!builder->by_program)
        return at;

    const char *program = label_text(builder->report, sample, PROGRAM_LABEL);
    return add_box(builder, at,
                   made_up_box(*program ? program : "(no label)", KIND_GROUP, drawn_cost(sample)));
}

static uint32_t add_frames(struct flame_builder *builder, uint32_t at,
                           const struct report_sample *sample)
{
    const struct report *report = builder->report;

    for (size_t i = 0; i < sample->depth; i++) {
        const struct frame *frame =
            &report->frames.items[sample->frames[builder->is_inverted ? i : sample->depth - 1 - i]];
        const struct node *node = &report->nodes.items[frame->node];

        at = add_box(builder, at,
                     (struct flame_box){.name = node->name,
                                        .node = frame->node,
                                        .kind = node_kind(node),
                                        .is_inlined = frame->is_inlined,
                                        .cost = drawn_cost(sample)});
    }
    return at;
}

static uint32_t add_state(struct flame_builder *builder, uint32_t at,
                          const struct report_sample *sample)
{
    if (strcmp(label_text(builder->report, sample, LABEL_STATE), STATE_RUNNING) == 0 &&
        strcmp(label_text(builder->report, sample, LABEL_WAIT), WAIT_CPU) == 0)
        return add_box(builder, at,
                       made_up_box("[no free core]", KIND_BLOCKED, drawn_cost(sample)));
    if (builder->boxes.items[at].kind == KIND_KERNEL)
        return at;
    if (strcmp(label_text(builder->report, sample, LABEL_MODE), MODE_KERNEL) == 0)
        return add_box(builder, at, made_up_box("[kernel]", KIND_KERNEL, drawn_cost(sample)));
    if (strcmp(label_text(builder->report, sample, LABEL_STATE), STATE_BLOCKED) == 0)
        return add_box(builder, at, made_up_box("[blocked]", KIND_BLOCKED, drawn_cost(sample)));
    return at;
}

/* Inverted, the first row must be the table's flat costs, so nothing may come before a leaf. */
static uint32_t add_sample(struct flame_builder *builder, const struct report_sample *sample)
{
    uint32_t root = add_box(builder, NO_ID, made_up_box("all", KIND_GROUP, drawn_cost(sample)));

    if (builder->is_inverted)
        return add_program(builder, add_frames(builder, root, sample), sample);
    return add_state(builder, add_frames(builder, add_program(builder, root, sample), sample),
                     sample);
}

static bool is_narrow(const struct flame_box *box, double least_weight)
{
    return box->depth && (double)cost_weight(box->cost) < least_weight;
}

/* Left out, narrow boxes would pass for their parent's own cost. Returns for each box the crowd
 * that takes its place, or 0. */
static uint32_t *gather_crowds(struct flame_builder *builder, double least_weight)
{
    size_t count = builder->boxes.count;
    uint32_t *crowds = xcalloc(count, sizeof(*crowds)), *sizes = xcalloc(count, sizeof(*sizes));
    struct flame_box crowd = {.node = NO_ID, .kind = KIND_PSEUDO, .is_crowd = true};

    for (size_t i = 1; i < count; i++) {
        uint32_t parent = builder->boxes.items[i].parent;

        crowds[i] = crowds[parent];
        if (!crowds[i] && is_narrow(&builder->boxes.items[i], least_weight)) {
            crowds[i] = add_box(builder, parent, crowd);
            builder->boxes.items[crowds[i]].name =
                intern_format("[%" PRIu32 " narrow frames]", ++sizes[parent]);
        }
    }
    for (size_t i = 0; i < builder->report->samples.count; i++)
        if (crowds[builder->ends[i]])
            cost_add(&builder->boxes.items[crowds[builder->ends[i]]].cost,
                     drawn_cost(&builder->report->samples.items[i]));
    free(sizes);
    return crowds;
}

/* Of the first `count` boxes, so that a search still finds them. */
static void keep_hidden_names(flame_boxes *boxes, size_t count, const uint32_t *crowds,
                              double least_weight)
{
    struct key_table kept = {0};

    for (size_t i = 0; i < count; i++) {
        struct flame_box *holder = &boxes->items[crowds[i]];
        bool added;

        if (!crowds[i])
            continue;
        if (is_narrow(holder, least_weight))
            holder = &boxes->items[holder->parent];

        const void *key[] = {holder, boxes->items[i].name};
        key_table_add(&kept, (const void *)key, sizeof(key), &added);
        if (added)
            ARRAY_PUSH(holder->hidden, boxes->items[i].name);
    }
    key_table_release(&kept);
}

static void remove_narrow_boxes(flame_boxes *boxes, double least_weight)
{
    uint32_t *ids = xcalloc(boxes->count, sizeof(*ids)), kept = 1;

    for (size_t i = 1; i < boxes->count; i++) {
        if (is_narrow(&boxes->items[i], least_weight))
            continue;
        ids[i] = kept;
        boxes->items[i].parent = ids[boxes->items[i].parent];
        boxes->items[kept++] = boxes->items[i];
    }
    boxes->count = kept;
    free(ids);
}

static int by_depth_then_weight(const void *a, const void *b, void *boxes)
{
    const struct flame_box *first = (const struct flame_box *)boxes + *(const uint32_t *)a;
    const struct flame_box *second = (const struct flame_box *)boxes + *(const uint32_t *)b;
    int order = COMPARE(first->depth, second->depth);

    if (!order)
        order = COMPARE(first->is_crowd, second->is_crowd);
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

flame_boxes build_flame_boxes(const struct report *report, bool is_inverted, double least_share)
{
    struct flame_builder builder = {report, is_inverted, splits_by_program(report),
                                    .ends = xcalloc(report->samples.count, sizeof(uint32_t))};

    add_box(&builder, NO_ID, made_up_box("all", KIND_GROUP, (struct cost){0}));
    for (size_t i = 0; i < report->samples.count; i++)
        builder.ends[i] = add_sample(&builder, &report->samples.items[i]);

    size_t count = builder.boxes.count;
    double least_weight = least_share * (double)cost_weight(builder.boxes.items[0].cost);
    uint32_t *crowds = gather_crowds(&builder, least_weight);

    keep_hidden_names(&builder.boxes, count, crowds, least_weight);
    remove_narrow_boxes(&builder.boxes, least_weight);
    place_boxes(&builder.boxes);
    ARRAY_SORT(builder.boxes, by_start_then_depth, NULL);
    key_table_release(&builder.index);
    free(builder.ends);
    free(crowds);
    return builder.boxes;
}

void flame_boxes_release(flame_boxes *boxes)
{
    for (size_t i = 0; i < boxes->count; i++)
        free((void *)boxes->items[i].hidden.items);
    free(boxes->items);
}
