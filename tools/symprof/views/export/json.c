/* --json: the whole report for scripts. docs/symprof.md describes the fields. */
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/graph.h"
#include "analysis/heap_totals.h"
#include "analysis/tags.h"
#include "analysis/totals.h"
#include "analysis/verdict.h"
#include "profile/narrowing.h"
#include "profile/sharers.h"
#include "profile/timeline.h"
#include "util/printable.h"
#include "views/json_object.h"
#include "views/views.h"
#include "views/waits_json.h"

enum { FORMAT_VERSION = 1 };

static void begin_list(FILE *out, const char *key)
{
    fprintf(out, ",\n \"%s\": [", key);
}

static struct object begin_element(FILE *out, size_t index)
{
    fputs(index ? ",\n  {" : "\n  {", out);
    return (struct object){out, ""};
}

static void put_lines(FILE *out, const char *key, const string_list *lines)
{
    begin_list(out, key);
    for (size_t i = 0; i < lines->count; i++) {
        fputs(i ? ",\n  " : "\n  ", out);
        put_json_string(out, lines->items[i]);
    }
    fputc(']', out);
}

/* Whether costs come with their errors, even if those are 0. */
static bool gives_errors(const struct report *report)
{
    return report->is_comparison || report->measure.heap;
}

static void put_noise(struct object *top, const struct report *report)
{
    static const char *const noises[] = {[NOISE_UNKNOWN] = "unknown",
                                         [NOISE_SAMPLING] = "sampling",
                                         [NOISE_RUNS] = "runs",
                                         [NOISE_NONE] = "none",
                                         [NOISE_EXACT] = "exact"};

    put_number(top, "selected_error", cost_error(&report->noise, report->selected));
    put_string(top, "noise", noises[report->noise.kind]);
}

static void put_verdict(struct object *top, const struct report *report)
{
    if (report->run_counts[0] > 1 || report->run_counts[1] > 1) {
        put_number(top, "runs_base", report->run_counts[1]);
        put_number(top, "runs_shown", (int64_t)report->runs_shown);
    }
    put_number(top, "selected_base", report->selected.base);
    put_string(top, "verdict", verdict_word(report->verdict));
    put_string(top, "headline", report->headline);
}

static void put_change(struct object *object, const struct report *report, struct cost cost,
                       bool is_change)
{
    if (gives_errors(report))
        put_number(object, "error", cost_error(&report->noise, cost));
    if (!report->is_comparison)
        return;
    put_number(object, "base", cost.base);
    put_truth(object, "significant", is_change && is_significant(&report->noise, cost));
}

static void put_heap(struct object *top, const struct report *report)
{
    struct heap_totals heap = sum_heap(report, false);
    int64_t interval = report->heap_sampling[0].widest;
    const struct {
        const char *key;
        int64_t value;
    } fields[] = {
        {"interval", interval ? interval : -1},
        {"alloc_objects", heap.blocks[HEAP_ALLOCATED]},
        {"alloc_space", heap.bytes[HEAP_ALLOCATED]},
        {"inuse_objects", heap.blocks[HEAP_IN_USE]},
        {"inuse_space", heap.bytes[HEAP_IN_USE]},
        {"peak_space", heap.bytes[HEAP_AT_PEAK]},
        {"resident", heap.resident},
        {"resident_anonymous", heap.resident_anonymous},
        {"resident_peak", heap.resident_peak},
    };
    struct object object = {top->out, ""};

    put_key(top, "heap");
    fputc('{', top->out);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].value >= 0)
            put_number(&object, fields[i].key, fields[i].value);
    fputc('}', top->out);
}

static void put_stretch(struct object *top, const char *key, struct stretch stretch)
{
    struct object object = {top->out, "{"};

    if (!stretch.is_cut)
        return;
    put_key(top, key);
    put_number(&object, "from_ns", stretch.from_ns);
    put_number(&object, "to_ns", stretch.to_ns);
    put_number(&object, "run_ns", stretch.run_ns);
    put_number(&object, "untimed_ns", stretch.untimed_ns);
    fputc('}', top->out);
}

static void put_timeline(struct object *top, const struct report *report)
{
    if (has_timeline(report->profile, false))
        put_number(top, "timeline_from_ns",
                   MAX(stretch_of(report->profile, false).from_ns,
                       timeline_whole_from(report->profile, false, report->measure.heap)));
    put_stretch(top, "stretch", stretch_of(report->profile, false));
    put_stretch(top, "stretch_base", stretch_of(report->profile, true));
}

static void put_summary(const struct report *report, FILE *out)
{
    struct totals totals = side_totals(report, false);
    struct object top = {out, "{"};

    put_number(&top, "version", FORMAT_VERSION);
    put_string(&top, "type", report->type.type);
    put_string(&top, "unit", report->type.unit);
    put_number(&top, "total", report->total);
    put_number(&top, "selected", report->selected.value);
    put_number(&top, "samples", totals.count);
    put_number(&top, "duration_ns", report->profile->duration_ns);
    if (totals.cpu_ns)
        put_number(&top, "process_cpu_ns", totals.cpu_ns);
    if (report->run_counts[0] > 1 || report->run_counts[1] > 1)
        put_number(&top, "runs", report->run_counts[0]);
    if (gives_errors(report))
        put_noise(&top, report);
    if (report->is_comparison)
        put_verdict(&top, report);
    if (report->measure.heap)
        put_heap(&top, report);
    put_timeline(&top, report);
    put_lines(out, "header", &report->header);
    put_lines(out, "notes", &report->notes);
}

static void put_sharers(struct object *object, const char *sharers)
{
    const char *separator = "[";

    put_key(object, "shared_by");
    for (const char *name; (name = next_sharer(&sharers)); separator = ", ") {
        fputs(separator, object->out);
        put_json_string(object->out, name);
    }
    fputc(']', object->out);
}

static void put_nodes(const struct report *report, const struct graph *graph, FILE *out)
{
    begin_list(out, "nodes");
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &report->nodes.items[graph->nodes.items[i]];
        struct object object = begin_element(out, i);

        put_string(&object, "name", node->name);
        put_number(&object, "flat", node->flat.value);
        put_number(&object, "cum", node->cum.value);
        put_string(&object, "file", node->file);
        put_string(&object, "module", node->module);
        put_truth(&object, "inlined", node->has_inlined);
        put_truth(&object, "jit", node->is_jit);
        if (node->sharers)
            put_sharers(&object, node->sharers);
        if (gives_errors(report)) {
            put_number(&object, "flat_error", cost_error(&report->noise, node->flat));
            put_number(&object, "cum_error", cost_error(&report->noise, node->cum));
        }
        if (report->is_comparison) {
            put_number(&object, "flat_base", node->flat.base);
            put_number(&object, "cum_base", node->cum.base);
            put_truth(&object, "significant", has_changed(report, node));
        }
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_edges(const struct report *report, const struct graph *graph, FILE *out)
{
    begin_list(out, "edges");
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct edge *edge = &graph->edges.items[i];
        struct object object = begin_element(out, i);

        put_string(&object, "caller", report->nodes.items[edge->caller].name);
        put_string(&object, "callee", report->nodes.items[edge->callee].name);
        put_number(&object, "value", edge->cost.value);
        put_truth(&object, "inlined", edge->is_inlined);
        put_change(&object, report, edge->cost, true);
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_tags(const struct report *report, FILE *out)
{
    tag_totals totals = sum_tags(report);

    begin_list(out, "tags");
    for (size_t i = 0; i < totals.count; i++) {
        struct object object = begin_element(out, i);

        put_string(&object, "key", totals.items[i].key);
        put_string(&object, "label", totals.items[i].value);
        put_number(&object, "value", totals.items[i].cost.value);
        put_change(&object, report, totals.items[i].cost, !totals.items[i].is_unpaired);
        if (*totals.items[i].namespace_label)
            put_string(&object, NAMESPACE_LABEL, totals.items[i].namespace_label);
        fputc('}', out);
    }
    fputc(']', out);
    free(totals.items);
}

int view_json(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    struct graph graph;
    struct error why_not;

    graph_build(&graph, report, GRAPH_WHOLE);
    put_summary(report, out);
    put_nodes(report, &graph, out);
    put_edges(report, &graph, out);
    put_tags(report, out);
    if (can_find_waits(report, &why_not)) {
        fputs(",\n \"waits\": ", out);
        put_waits_json(report, out);
    }
    fputs("}\n", out);
    graph_release(&graph);
    return STATUS_OK;
}
