#include "analysis/regression.h"

#include "analysis/figures.h"
#include "analysis/verdict.h"
#include "util/text.h"

static bool is_regression(const struct report *report, double fail_above, struct cost change)
{
    return is_significant(&report->noise, change) &&
           100 * (double)change.value > fail_above * (double)report->whole.base;
}

/* Code that only the new side has can grow. With nothing on the new side, nothing can. */
static bool is_blind(const struct report *report)
{
    /* --drop_negative leaves nothing if all has shrunk. */
    if (report->options->drop_negative && report->filters.count == 1)
        return why_empty(report) && !starts_with(why_empty(report), "the filters");
    return why_empty(report) && !(report->filters.count && report->whole.base &&
                                  report->selected.value > 0 && !report->selected.base);
}

static void qualify_pass(const struct report *report, double fail_above, struct error *reason)
{
    int64_t error = cost_error(&report->noise, report->selected);

    reason->text[0] = '\0';
    if (report->whole.base && 100 * (double)error > fail_above * (double)report->whole.base)
        fail(
            reason, "--fail-above=%g found no growth, but up to %s of the total would be within %s",
            fail_above, format_percent(error, report->whole.base).text, noise_name(&report->noise));
}

enum exit_status find_regression(const struct report *report, double fail_above,
                                 struct error *reason)
{
    if (is_blind(report)) {
        fail(reason, "--fail-above has nothing to judge: %s. %s", why_empty(report),
             starts_with(why_empty(report), "the filters")
                 ? "Check them against the names in a report without filters"
                 : "Check that the program ran, and for long enough");
        return STATUS_NOT_JUDGED;
    }

    const char *name = is_regression(report, fail_above, report->selected) ? "the total" : NULL;
    struct cost worst = name ? report->selected : (struct cost){0};

    for (size_t i = 0; i < report->nodes.count; i++) {
        const struct node *node = &report->nodes.items[i];

        if (node->flat.value > worst.value && is_regression(report, fail_above, node->flat)) {
            name = node->name;
            worst = node->flat;
        }
    }
    if (!name) {
        qualify_pass(report, fail_above, reason);
        return STATUS_OK;
    }
    fail(reason, "%s grew by %s%s, which is %s and above --fail-above=%g", name,
         format_value(report, worst.value).text, format_error(report, worst).text,
         report->whole.base ? intern_format("%s of the base's total",
                                            format_percent(worst.value, report->whole.base).text)
                            : "from nothing",
         fail_above);
    return STATUS_REGRESSION;
}
