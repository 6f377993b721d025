/* --traces: every distinct stack with its labels, heaviest first. */
#include <stdlib.h>

#include "analysis/figures.h"
#include "util/escape.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/views.h"

#define RULE "-----------+-------------------------------------------------------\n"

static int compare_samples(const void *left, const void *right, void *context)
{
    const struct report_sample *samples = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(llabs(samples[b].cost.value), llabs(samples[a].cost.value));

    return order ? order : COMPARE(a, b);
}

static void print_trace(const struct report *report, const struct report_sample *sample, FILE *out)
{
    size_t count;
    const struct label *labels = profile_labels(report->profile, sample->labels, &count);

    for (size_t i = 0; i < count; i++)
        fprintf(out, "%10s:  %s\n", printable(labels[i].key), printable(label_value(&labels[i])));
    fprintf(out, "%10s   ", format_change(report, sample->cost.value).text);
    if (!sample->depth)
        fputs("<unknown>\n", out);
    for (size_t depth = 0; depth < sample->depth; depth++) {
        const struct frame *frame = &report->frames.items[sample->frames[depth]];

        fputs(depth ? "             " : "", out);
        put_text(out, report->nodes.items[frame->node].name);
        fputs(frame->is_inlined ? " (inline)\n" : "\n", out);
    }
    fputs(RULE, out);
}

int view_traces(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    uint32_t *order = xcalloc(report->samples.count, sizeof(*order));

    for (uint32_t i = 0; i < report->samples.count; i++)
        order[i] = i;
    sort_items(order, report->samples.count, sizeof(*order), compare_samples,
               report->samples.items);
    print_header(report, out);
    fputs(RULE, out);
    for (size_t i = 0; i < report->samples.count; i++)
        print_trace(report, &report->samples.items[order[i]], out);
    free(order);
    return STATUS_OK;
}
