#include "commands/watch/activity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/printable.h"
#include "util/text.h"

enum { HEADING_ROWS = 2, FIGURE_COLUMNS = 46, NARROWEST_NAME = 12 };

static struct function_activity *find_function(struct activity *activity, const char *name)
{
    bool added;
    uint32_t id = key_table_add(&activity->names, name, strlen(name), &added);

    if (added)
        ARRAY_PUSH(activity->functions, (struct function_activity){.name = intern(name)});
    return &activity->functions.items[id];
}

/* Counts fall when the program starts a new profile, or when code gets another name. */
static int64_t growth(int64_t before, int64_t after)
{
    return after < before ? after : after - before;
}

void activity_update(struct activity *activity, const struct report *report, double now)
{
    struct activity before = *activity;

    *activity = (struct activity){.type = report->type,
                                  .total = report->total,
                                  .recent_total = growth(before.total, report->total),
                                  .read_at = now,
                                  .interval = before.read_at > 0 ? now - before.read_at : 0};
    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];
        const struct function_activity *old = find_function(&before, node->name);

        *find_function(activity, node->name) = (struct function_activity){
            old->name, node->flat.value, node->cum.value, growth(old->flat, node->flat.value),
            growth(old->cum, node->cum.value)};
    }
    for (size_t i = 0; i < report->profile->processes.count; i++)
        activity->running += report->profile->processes.items[i].running == WRITER_RUNNING;
    activity_release(&before);
}

static int busiest_first(const void *a, const void *b, void *by_cum)
{
    const struct function_activity *first = a, *second = b;
    bool cum = *(const bool *)by_cum;
    int order = cum ? COMPARE(second->recent_cum, first->recent_cum)
                    : COMPARE(second->recent_flat, first->recent_flat);

    if (!order)
        order = cum ? COMPARE(second->cum, first->cum) : COMPARE(second->flat, first->flat);
    return order ? order : strcmp(first->name, second->name);
}

static void print_heading(const struct activity *activity, bool by_cum)
{
    const char *unit = activity->type.unit;

    printf("%zu running. %s of %s so far", activity->running,
           printable(format_quantity(activity->total, unit).text), printable(activity->type.type));
    if (activity->interval > 0)
        printf(", %s in the last %.1fs",
               printable(format_quantity(activity->recent_total, unit).text), activity->interval);
    printf("%s\n", !screen_is_open() ? ""
                   : by_cum          ? ".  c: by flat  q: quit"
                                     : ".  c: by cum  q: quit");
    printf("%8s %8s %10s %7s %7s  %s\n", "flat now", "cum now", "flat", "flat%", "cum%",
           "function");
}

void activity_print(const struct activity *activity, bool by_cum, struct screen_size room)
{
    size_t count = activity->functions.count;
    struct function_activity *sorted = xcalloc(count, sizeof(*sorted));
    size_t name_room = room.columns > FIGURE_COLUMNS + NARROWEST_NAME
                           ? room.columns - FIGURE_COLUMNS
                           : NARROWEST_NAME;

    for (size_t i = 0; i < count; i++)
        sorted[i] = activity->functions.items[i];
    sort_items(sorted, count, sizeof(*sorted), busiest_first, &by_cum);
    print_heading(activity, by_cum);
    /* The last row stays empty, for the cursor. */
    for (size_t i = 0; i < count && i + HEADING_ROWS + 1 < room.rows; i++)
        printf("%8s %8s %10s %7s %7s  %s\n",
               format_percent(sorted[i].recent_flat, activity->recent_total).text,
               format_percent(sorted[i].recent_cum, activity->recent_total).text,
               printable(format_quantity(sorted[i].flat, activity->type.unit).text),
               format_percent(sorted[i].flat, activity->total).text,
               format_percent(sorted[i].cum, activity->total).text,
               printable_within(sorted[i].name, name_room));
    free(sorted);
}

void activity_release(struct activity *activity)
{
    free(activity->functions.items);
    key_table_release(&activity->names);
}
