/* --traces: every distinct stack with its labels, heaviest first. */
#include <stdlib.h>

#include "analysis/figures.h"
#include "profile/counterparts.h"
#include "profile/runs.h"
#include "util/escape.h"
#include "util/printable.h"
#include "views/header_and_notes.h"
#include "views/views.h"

#define RULE "-----------+-------------------------------------------------------\n"

struct trace {
    const struct report_sample *sample; /* the first */
    struct cost cost;
};

typedef ARRAY(struct trace) trace_list;

/* Ids and run numbers would keep the two sides of a comparison apart. */
static bool is_shown(const struct report *report, const struct label *label)
{
    return !report->is_comparison ||
           (!is_run_label(label) && (report->snapshots || !is_id_label(label->key)));
}

/* In a comparison, samples that would print alike are one change. */
static trace_list find_traces(const struct report *report)
{
    trace_list traces = {0};
    struct key_table index = {0};
    ARRAY(const char *) key = {0};

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];
        size_t count, id = i;
        const struct label *labels = profile_labels(report->profile, sample->labels, &count);

        if (report->is_comparison) {
            key.count = 0;
            for (size_t depth = 0; depth < sample->depth; depth++)
                ARRAY_PUSH(key, report->nodes.items[sample_node(report, sample, depth)].name);
            ARRAY_PUSH(key, NULL);
            for (const struct label *label = labels; label < labels + count; label++) {
                if (is_shown(report, label)) {
                    ARRAY_PUSH(key, label->key);
                    ARRAY_PUSH(key, label_value(label));
                }
            }
            id = key_table_add(&index, (const void *)key.items, key.count * sizeof(char *), NULL);
        }
        if (id >= traces.count)
            ARRAY_PUSH(traces, (struct trace){.sample = sample});
        cost_add(&traces.items[id].cost, sample->cost);
    }
    key_table_release(&index);
    free((void *)key.items);
    return traces;
}

static int heaviest_first(const void *left, const void *right, void *unused)
{
    const struct trace *a = left, *b = right;
    int order = COMPARE(llabs(b->cost.value), llabs(a->cost.value));

    (void)unused;
    return order ? order : COMPARE(a->sample, b->sample);
}

static void print_trace(const struct report *report, const struct trace *trace, FILE *out)
{
    const struct report_sample *sample = trace->sample;
    size_t count;
    const struct label *labels = profile_labels(report->profile, sample->labels, &count);

    for (const struct label *label = labels; label < labels + count; label++)
        if (is_shown(report, label))
            fprintf(out, "%10s:  %s\n", printable(label->key), printable(label_value(label)));
    fprintf(out, "%10s   ", format_cost(report, trace->cost).text);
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

    trace_list traces = find_traces(report);

    ARRAY_SORT(traces, heaviest_first, NULL);
    print_header(report, out);
    fputs(RULE, out);
    for (size_t i = 0; i < traces.count && traces.items[i].cost.value; i++)
        print_trace(report, &traces.items[i], out);
    free(traces.items);
    return STATUS_OK;
}
