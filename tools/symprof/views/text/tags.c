/* --tags: the cost of each process, thread, mode and label of the program's own. */
#include <stdlib.h>

#include "analysis/figures.h"
#include "analysis/tags.h"
#include "profile/identity.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/views.h"

static void print_value(const struct report *report, const struct tag_total *tag, FILE *out)
{
    fprintf(out, "%12s (%6s): %s", format_cost(report, tag->cost).text,
            format_percent(tag->cost.value, report->total).text, printable(tag->readable));
    if (*tag->owner)
        fprintf(out, " (%s)", printable(tag->owner));
    fprintf(out, "%s%s\n", printable(namespace_phrase(tag->namespace_label)),
            report->is_comparison ? "" : format_error(report, tag->cost).text);
}

static void print_key(const struct report *report, const struct tag_total *values, size_t count,
                      FILE *out)
{
    int64_t limit = report->options->node_count, sum = 0;
    size_t shown = 0, unpaired = 0;

    for (size_t i = 0; i < count; i++)
        if (__builtin_add_overflow(sum, values[i].cost.value, &sum))
            sum = INT64_MAX;
    fprintf(out, "\n%s: Total %s of %s (%s)\n", printable(values->key),
            format_change(report, sum).text, format_value(report, report->total).text,
            format_percent(sum, report->total).text);
    for (const struct tag_total *tag = values; tag < values + count; tag++) {
        unpaired += tag->is_unpaired;
        if (!tag->is_unpaired && (limit <= 0 || shown < (size_t)limit)) {
            print_value(report, tag, out);
            shown++;
        }
    }
    if (shown + unpaired < count)
        fprintf(out, "%12s and %zu more\n", "", count - shown - unpaired);
    if (unpaired)
        fprintf(out, "%12s %zu with no counterpart on the other side\n", "", unpaired);
}

int view_tags(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    tag_totals totals = sum_tags(report);

    print_header(report, out);
    if (!totals.count)
        fputs("\nThe samples have no labels.\n", out);
    for (size_t start = 0, end = 0; start < totals.count; start = end) {
        while (end < totals.count && totals.items[end].key == totals.items[start].key)
            end++;
        print_key(report, &totals.items[start], end - start, out);
    }
    free(totals.items);
    return STATUS_OK;
}
