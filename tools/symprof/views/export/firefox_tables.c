#include "views/export/firefox_tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/printable.h"

/* The viewer draws each sample until the next, so a gap lies between two that weigh nothing. */
#define GAP_FRAME "[no samples]"
enum { GAP_MARGIN_NS = 1000 };

/* A row of a table is its key: numbers, in the order of these columns. NONE is null. */
#define NONE INT64_MIN
enum { FUNCTION_NAME, FUNCTION_FILE, FUNCTION_COLUMNS };
enum { FRAME_FUNCTION, FRAME_LINE, FRAME_CATEGORY, FRAME_COLUMNS };
enum { STACK_PREFIX, STACK_FRAME, STACK_COLUMNS };

struct timed_sample {
    int64_t time_ns, weight_ns, stack;
};

struct tables {
    const struct report *report;
    const struct lanes *lanes;
    struct key_table strings, functions, frames, stacks;
    struct key_table seen; /* the report's samples, numbered as `seen_stacks` is */
    ARRAY(int64_t) seen_stacks;
    ARRAY(struct timed_sample) samples;
};

uint32_t gap_category(void)
{
    uint32_t count = 0;

    while (categories[count].name)
        count++;
    return count;
}

void put_milliseconds(int64_t ns, FILE *out)
{
    int64_t fraction = llabs(ns % 1000000);
    int digits = 6;

    for (; fraction && fraction % 10 == 0; digits--)
        fraction /= 10;
    if (fraction)
        fprintf(out, "%s%lld.%0*" PRId64, ns < 0 ? "-" : "", llabs(ns / 1000000), digits, fraction);
    else
        fprintf(out, "%" PRId64, ns / 1000000);
}

static int64_t add_string(struct tables *tables, const char *text)
{
    return key_table_add(&tables->strings, text, strlen(text), NULL);
}

static int64_t add_call(struct tables *tables, int64_t prefix, const char *name, const char *file,
                        int64_t line, uint32_t category)
{
    int64_t function[FUNCTION_COLUMNS] = {add_string(tables, name), NONE};

    if (*file)
        function[FUNCTION_FILE] = add_string(tables, file);

    int64_t frame[FRAME_COLUMNS] = {
        key_table_add(&tables->functions, function, sizeof(function), NULL), line > 0 ? line : NONE,
        category};
    int64_t stack[STACK_COLUMNS] = {prefix,
                                    key_table_add(&tables->frames, frame, sizeof(frame), NULL)};
    return key_table_add(&tables->stacks, stack, sizeof(stack), NULL);
}

static int64_t add_stack(struct tables *tables, uint32_t id)
{
    const struct report *report = tables->report;
    const struct report_sample *sample = &report->samples.items[id];
    uint32_t category = tables->lanes->categories[id];
    uint32_t seen = key_table_add(&tables->seen, &id, sizeof(id), NULL);

    if (seen < tables->seen_stacks.count)
        return tables->seen_stacks.items[seen];

    int64_t stack = sample->depth ? NONE : add_call(tables, NONE, NO_FRAMES, "", 0, category);
    for (size_t depth = sample->depth; depth-- > 0;) {
        const struct frame *frame = &report->frames.items[sample->frames[depth]];
        const struct node *node = &report->nodes.items[frame->node];

        stack = add_call(tables, stack, node->name, node->file,
                         frame->file == node->file ? frame->line : 0, category);
    }
    ARRAY_PUSH(tables->seen_stacks, stack);
    return stack;
}

static void add_gap(struct tables *tables, int64_t start_ns, int64_t end_ns)
{
    int64_t stack = add_call(tables, NONE, GAP_FRAME, "", 0, gap_category());

    ARRAY_PUSH(tables->samples, (struct timed_sample){start_ns, 0, stack});
    if (end_ns - start_ns > GAP_MARGIN_NS)
        ARRAY_PUSH(tables->samples, (struct timed_sample){end_ns - GAP_MARGIN_NS, 0, stack});
}

static void add_events(struct tables *tables, const struct thread_track *thread, int64_t piece_ns)
{
    for (size_t i = 0; i < thread->event_count; i++) {
        const struct event *event = &thread->events[i];
        int64_t stack = add_stack(tables, event->sample), end_ns = event_end(event);
        bool is_last = i + 1 == thread->event_count;

        for (int64_t at_ns = event->start_ns, step_ns; at_ns < end_ns; at_ns += step_ns) {
            step_ns = (end_ns - at_ns) / 2 < piece_ns ? end_ns - at_ns : piece_ns;
            ARRAY_PUSH(tables->samples, (struct timed_sample){at_ns, step_ns, stack});
        }
        if (is_last || event[1].start_ns > end_ns)
            add_gap(tables, end_ns, is_last ? end_ns : event[1].start_ns);
    }
}

static void begin_table(const char *name, size_t length, FILE *out)
{
    fprintf(out, ",\n\"%s\":{\"length\":%zu", name, length);
}

static void put_column(const char *name, const struct key_table *table, size_t column, FILE *out)
{
    fprintf(out, ",\"%s\":[", name);
    for (uint32_t i = 0; i < key_table_count(table); i++) {
        int64_t value = ((const int64_t *)key_table_key(table, i, NULL))[column];

        fputs(i ? "," : "", out);
        if (value == NONE)
            fputs("null", out);
        else
            fprintf(out, "%" PRId64, value);
    }
    fputc(']', out);
}

static void put_constant(const char *name, const struct key_table *table, const char *value,
                         FILE *out)
{
    fprintf(out, ",\"%s\":[", name);
    for (size_t i = 0; i < key_table_count(table); i++)
        fprintf(out, "%s%s", i ? "," : "", value);
    fputc(']', out);
}

static void put_samples(const struct tables *tables, FILE *out)
{
    const struct timed_sample *samples = tables->samples.items;

    begin_table("samples", tables->samples.count, out);
    fputs(",\"weightType\":\"tracing-ms\",\"stack\":[", out);
    for (size_t i = 0; i < tables->samples.count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", samples[i].stack);
    for (int of_weights = 0; of_weights <= 1; of_weights++) {
        fprintf(out, "],\"%s\":[", of_weights ? "weight" : "time");
        for (size_t i = 0; i < tables->samples.count; i++) {
            fputs(i ? "," : "", out);
            put_milliseconds(of_weights ? samples[i].weight_ns : samples[i].time_ns, out);
        }
    }
    fputs("]}", out);
}

static void put_code(const struct tables *tables, FILE *out)
{
    const struct key_table *frames = &tables->frames, *functions = &tables->functions;

    begin_table("stackTable", key_table_count(&tables->stacks), out);
    put_column("prefix", &tables->stacks, STACK_PREFIX, out);
    put_column("frame", &tables->stacks, STACK_FRAME, out);
    fputc('}', out);

    begin_table("frameTable", key_table_count(frames), out);
    put_column("func", frames, FRAME_FUNCTION, out);
    put_column("line", frames, FRAME_LINE, out);
    put_column("category", frames, FRAME_CATEGORY, out);
    put_constant("subcategory", frames, "0", out);
    put_constant("address", frames, "-1", out);
    put_constant("inlineDepth", frames, "0", out);
    put_constant("innerWindowID", frames, "0", out);
    put_constant("nativeSymbol", frames, "null", out);
    put_constant("column", frames, "null", out);
    fputc('}', out);

    begin_table("funcTable", key_table_count(functions), out);
    put_column("name", functions, FUNCTION_NAME, out);
    put_column("fileName", functions, FUNCTION_FILE, out);
    put_constant("isJS", functions, "false", out);
    put_constant("relevantForJS", functions, "false", out);
    put_constant("resource", functions, "-1", out);
    put_constant("lineNumber", functions, "null", out);
    put_constant("columnNumber", functions, "null", out);
    fputc('}', out);
}

void put_firefox_tables(const struct report *report, const struct lanes *lanes,
                        const struct thread_track *thread, int64_t piece_ns, FILE *out)
{
    struct tables tables = {.report = report, .lanes = lanes};

    add_events(&tables, thread, piece_ns);
    put_samples(&tables, out);
    put_code(&tables, out);
    fputs(",\n\"stringArray\":[", out);
    for (uint32_t i = 0; i < key_table_count(&tables.strings); i++) {
        fputs(i ? "," : "", out);
        put_json_string(out, key_table_key(&tables.strings, i, NULL));
    }
    fputs("],\n\"markers\":{\"length\":0,\"name\":[],\"startTime\":[],\"endTime\":[],\"phase\":[],"
          "\"category\":[],\"data\":[]},\n"
          "\"resourceTable\":{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]},\n"
          "\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],"
          "\"functionSize\":[]}",
          out);

    key_table_release(&tables.strings);
    key_table_release(&tables.functions);
    key_table_release(&tables.frames);
    key_table_release(&tables.stacks);
    key_table_release(&tables.seen);
    free(tables.seen_stacks.items);
    free(tables.samples.items);
}
