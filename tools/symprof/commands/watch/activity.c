#include "commands/watch/activity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/deadlocks.h"
#include "analysis/figures.h"
#include "util/printable.h"
#include "util/text.h"

enum {
    HEADING_ROWS = 2,
    SHARE_COLUMNS = 8,
    CHANGE_COLUMNS = 11,
    OTHER_FIGURE_COLUMNS = 30,
    NARROWEST_NAME = 12
};

static struct function_activity *find_function(struct activity *activity, const char *name)
{
    bool added;
    uint32_t id = key_table_add(&activity->names, name, strlen(name), &added);

    if (added)
        ARRAY_PUSH(activity->functions, (struct function_activity){.name = intern(name)});
    return &activity->functions.items[id];
}

/* Totals fall when the program starts a new profile, or when code gets another name. */
static int64_t growth(bool is_level, int64_t before, int64_t after)
{
    return after < before && !is_level ? after : after - before;
}

/* A function that has freed all that it held is in no report, but its change is news. */
static void add_emptied(struct activity *activity, const struct activity *before)
{
    for (size_t i = 0; i < before->functions.count; i++) {
        const struct function_activity *old = &before->functions.items[i];

        if (old->cum)
            *find_function(activity, old->name) =
                (struct function_activity){old->name, 0, 0, -old->flat, -old->cum};
    }
}

void activity_update(struct activity *activity, const struct report *report, double now)
{
    struct activity before = *activity;
    bool is_level = report->measure.heap == HEAP_IN_USE || report->measure.heap == HEAP_AT_PEAK;

    *activity = (struct activity){.type = report->type,
                                  .is_level = is_level,
                                  .total = report->total,
                                  .recent_total = growth(is_level, before.total, report->total),
                                  .read_at = now,
                                  .interval = before.read_at > 0 ? now - before.read_at : 0};
    if (is_level)
        add_emptied(activity, &before);
    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];
        const struct function_activity *old = find_function(&before, node->name);

        *find_function(activity, node->name) =
            (struct function_activity){old->name, node->flat.value, node->cum.value,
                                       growth(is_level, old->flat, node->flat.value),
                                       growth(is_level, old->cum, node->cum.value)};
    }
    for (size_t i = 0; i < report->profile->processes.count; i++) {
        const struct process *process = &report->profile->processes.items[i];

        activity->running += is_reported(report, process) && process->running == WRITER_RUNNING;
    }
    for (size_t i = report->notes.count; i-- > 0;)
        if (starts_with(report->notes.items[i], DEADLOCK_NOTE))
            activity->deadlock = report->notes.items[i];
    activity_release(&before);
}

struct order {
    bool by_cum, is_level;
};

static int busiest_first(const void *a, const void *b, void *context)
{
    const struct function_activity *first = a, *second = b;
    const struct order *by = context;
    int recent = by->by_cum ? COMPARE(llabs(second->recent_cum), llabs(first->recent_cum))
                            : COMPARE(llabs(second->recent_flat), llabs(first->recent_flat));
    int whole = by->by_cum ? COMPARE(second->cum, first->cum) : COMPARE(second->flat, first->flat);
    int order = by->is_level ? (whole ? whole : recent) : (recent ? recent : whole);

    return order ? order : strcmp(first->name, second->name);
}

static struct figure format_growth(const struct activity *activity, int64_t value)
{
    struct figure figure = {""};

    if (!activity->is_level)
        return format_quantity(value, activity->type.unit);
    if (activity->interval > 0)
        snprintf(figure.text, sizeof(figure.text), "%s%.60s", value > 0 ? "+" : "",
                 format_quantity(value, activity->type.unit).text);
    return figure;
}

static struct figure format_recent(const struct activity *activity, int64_t value)
{
    return activity->is_level ? format_growth(activity, value)
                              : format_percent(value, activity->recent_total);
}

static int recent_width(const struct activity *activity)
{
    return activity->is_level ? CHANGE_COLUMNS : SHARE_COLUMNS;
}

static void print_heading(const struct activity *activity, bool by_cum)
{
    printf("%zu running. %s of %s%s", activity->running,
           printable(format_quantity(activity->total, activity->type.unit).text),
           printable(activity->type.type), activity->is_level ? "" : " so far");
    if (activity->interval > 0)
        printf(", %s in the last %.1fs",
               printable(format_growth(activity, activity->recent_total).text), activity->interval);
    printf("%s\n", !screen_is_open() ? ""
                   : by_cum          ? ".  c: by flat  q: quit"
                                     : ".  c: by cum  q: quit");
    printf("%*s %*s %10s %7s %7s  %s\n", recent_width(activity),
           activity->is_level ? "flat change" : "flat now", recent_width(activity),
           activity->is_level ? "cum change" : "cum now", "flat", "flat%", "cum%", "function");
}

void activity_print(const struct activity *activity, bool by_cum, struct screen_size room)
{
    size_t count = activity->functions.count, rows = HEADING_ROWS;
    struct function_activity *sorted = xcalloc(count, sizeof(*sorted));
    int width = recent_width(activity);
    size_t figures = OTHER_FIGURE_COLUMNS + 2 * (size_t)width;
    size_t name_room =
        room.columns > figures + NARROWEST_NAME ? room.columns - figures : NARROWEST_NAME;

    for (size_t i = 0; i < count; i++)
        sorted[i] = activity->functions.items[i];
    sort_items(sorted, count, sizeof(*sorted), busiest_first,
               &(struct order){by_cum, activity->is_level});
    if (activity->deadlock && activity->running) {
        printf("%s\n", printable(activity->deadlock));
        rows += printable_length(activity->deadlock) / (room.columns ? room.columns : 1) + 1;
    }
    print_heading(activity, by_cum);
    /* The last row stays empty, for the cursor. */
    for (size_t i = 0; i < count && i + rows + 1 < room.rows; i++)
        printf("%*s %*s %10s %7s %7s  %s\n", width,
               printable(format_recent(activity, sorted[i].recent_flat).text), width,
               printable(format_recent(activity, sorted[i].recent_cum).text),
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
