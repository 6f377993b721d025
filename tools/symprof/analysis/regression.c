#include "analysis/regression.h"

#include <stdlib.h>

#include "analysis/figures.h"

bool is_significant(struct cost change)
{
    return llabs(change.value) > cost_error(change);
}

static bool is_regression(const struct report *report, double fail_above, struct cost change)
{
    return is_significant(change) &&
           100 * (double)change.value > fail_above * (double)report->whole.base;
}

bool find_regression(const struct report *report, double fail_above, struct error *reason)
{
    const char *name = is_regression(report, fail_above, report->selected) ? "the total" : NULL;
    struct cost worst = name ? report->selected : (struct cost){0};

    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];

        if (node->flat.value > worst.value && is_regression(report, fail_above, node->flat)) {
            name = node->name;
            worst = node->flat;
        }
    }
    if (name)
        fail(reason, "%s grew by %s ±%s, which is %s of the base's total and above --fail-above=%g",
             name, format_value(report, worst.value).text,
             format_value(report, cost_error(worst)).text,
             format_percent(worst.value, report->whole.base).text, fail_above);
    return name;
}
