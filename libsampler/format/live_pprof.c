#include "format/live_pprof.h"

#include "base/text.h"
#include "format/fingerprint.h"
#include "format/live_facts.h"
#include "format/live_reader.h"
#include "format/live_timeline.h"
#include "format/metadata.h"
#include "format/numbering.h"
#include "format/pprof.h"
#include "format/wire.h"

#include <string.h>

/* Counters can share one stack, so a small crafted file could otherwise ask for terabytes. */
#define MAX_OUTPUT_SIZE ((size_t)1 << 30)

struct encoder {
    struct live_reader reader;
    struct byte_buffer *out;
    const struct pprof_drain *drain; /* may be NULL */
    const char *const *comments;     /* may be NULL */
    size_t drained;
    struct byte_buffer strings;  /* the encoded string table, which goes last */
    struct numbering string_ids; /* by address, for text that outlives the encoder */
    struct numbering locations;  /* by frame */
    struct numbering mappings;   /* by module id */
    struct numbering samples;    /* by tally, if there is a timeline */
    uint64_t observed[LIVE_TIME_VALUES];
    uint64_t transient_strings;
};

static const char damaged[] = "the live file is damaged";

/* Call it between two messages. */
static void drain_if_full(struct encoder *encoder)
{
    enum { PIECE_SIZE = 48 * 1024 };
    struct byte_buffer *out = encoder->out;

    if (encoder->drain && out->size >= PIECE_SIZE && !out->failed) {
        encoder->drain->take(encoder->drain->target, out);
        encoder->drained += out->size;
        out->size = 0;
    }
}

static uint32_t number(struct encoder *encoder, struct numbering *numbering, uint64_t key)
{
    uint32_t result = numbering_add(numbering, key);

    encoder->out->failed |= result == 0;
    return result;
}

static uint32_t string_with_key(struct encoder *encoder, uint64_t key, const char *string)
{
    uint32_t known = numbering_count(&encoder->string_ids);
    uint32_t index = number(encoder, &encoder->string_ids, key);

    if (index > known)
        wire_put_bytes(&encoder->strings, PPROF_STRING_TABLE, string, strlen(string));
    return index;
}

static uint32_t lasting_string(struct encoder *encoder, const char *string)
{
    return *string ? string_with_key(encoder, (uintptr_t)string, string) : 0;
}

static uint32_t transient_string(struct encoder *encoder, const char *string)
{
    return *string ? string_with_key(encoder, ~encoder->transient_strings++, string) : 0;
}

static void put_value_type(struct encoder *encoder, unsigned field, unsigned column)
{
    const struct live_value_type *type = &encoder->reader.header.value_types[column];
    size_t start = wire_begin(encoder->out, field);

    wire_put_number(encoder->out, PPROF_VALUE_TYPE_TYPE, lasting_string(encoder, type->name));
    wire_put_number(encoder->out, PPROF_VALUE_TYPE_UNIT, lasting_string(encoder, type->unit));
    wire_end(encoder->out, start);
}

static void put_label(struct encoder *encoder, const char *key, unsigned field, uint64_t value)
{
    if (!value)
        return;

    size_t start = wire_begin(encoder->out, PPROF_SAMPLE_LABEL);
    wire_put_number(encoder->out, PPROF_LABEL_KEY, lasting_string(encoder, key));
    wire_put_number(encoder->out, field, value);
    wire_end(encoder->out, start);
}

static void put_text_label(struct encoder *encoder, const char *key, const char *value)
{
    put_label(encoder, key, PPROF_LABEL_STR, lasting_string(encoder, value));
}

static void put_context(struct encoder *encoder, const struct live_context *context)
{
    const char *end = context->text + context->record.length;
    const char *key = context->text + strlen(context->text) + 1;

    put_label(encoder, LABEL_TID, PPROF_LABEL_NUM, context->tid);
    put_text_label(encoder, LABEL_THREAD, context->text);
    while (key < end) {
        const char *value = key + strlen(key) + 1;

        if (value >= end)
            break;
        put_text_label(encoder, key, value);
        key = value + strlen(value) + 1;
    }
}

static void put_heap_labels(struct encoder *encoder, const struct live_sample *sample)
{
    uint64_t interval = sample->values[LIVE_BLOCK_INTERVAL];

    put_label(encoder, LABEL_BYTES, PPROF_LABEL_NUM, sample->values[LIVE_BLOCK_SIZE]);
    put_label(encoder, LABEL_INTERVAL, PPROF_LABEL_NUM, interval > 1 ? interval : 0);
    if (sample->heap_mode & LIVE_HEAP_MAPPING)
        put_text_label(encoder, LABEL_KIND, KIND_MAPPING);
    if (sample->heap_mode & LIVE_HEAP_INHERITED)
        put_text_label(encoder, LABEL_INHERITED, INHERITED_BY_FORK);
}

static void put_labels(struct encoder *encoder, const struct live_sample *sample)
{
    static const char *const modes[] = {"", MODE_USER, MODE_KERNEL, ""};
    const struct live_header *header = &encoder->reader.header;

    put_label(encoder, LABEL_PID, PPROF_LABEL_NUM, header->pid);
    if (sample->context)
        put_context(encoder, sample->context);
    put_text_label(encoder, LABEL_MODE, modes[sample->mode]);
    if (header->clock == LIVE_CLOCK_WALL && sample->context)
        put_text_label(encoder, LABEL_STATE,
                       sample->mode == LIVE_MODE_BLOCKED ? STATE_BLOCKED : STATE_RUNNING);
    if (live_is_of_heap(header))
        put_heap_labels(encoder, sample);
}

/* pprof wants a caller's address inside its call instruction. */
static live_frame location_of(live_frame frame)
{
    bool follows_call = (frame & LIVE_RETURN_ADDRESS) && (frame & LIVE_ADDRESS_MASK);

    return frame & LIVE_PSEUDO ? frame : (frame & ~LIVE_RETURN_ADDRESS) - follows_call;
}

static void put_sample(struct encoder *encoder, const struct live_sample *sample)
{
    struct byte_buffer *out = encoder->out;
    size_t start = wire_begin(out, PPROF_SAMPLE);

    size_t list = wire_begin(out, PPROF_SAMPLE_LOCATION_ID);
    for (size_t i = 0; i < sample->depth; i++)
        wire_put_varint(out, number(encoder, &encoder->locations, location_of(sample->frames[i])));
    wire_end(out, list);

    list = wire_begin(out, PPROF_SAMPLE_VALUE);
    for (size_t i = 0; i < live_shown_values(&encoder->reader.header); i++)
        wire_put_varint(out, sample->values[i]);
    wire_end(out, list);

    put_labels(encoder, sample);
    wire_end(out, start);
}

static const char *put_samples(struct encoder *encoder)
{
    bool is_time = encoder->reader.header.frequency != 0;
    bool user_only = encoder->reader.header.clock == LIVE_CLOCK_PERF;
    bool has_timeline = live_timeline_of(&encoder->reader);
    struct live_sample sample;
    size_t position = 0;
    int found;

    while ((found = live_next_sample(&encoder->reader, &position, &sample)) > 0) {
        drain_if_full(encoder);
        if (encoder->drained + encoder->out->size + encoder->strings.size > MAX_OUTPUT_SIZE)
            return "the profile is larger than the limit of 1 GiB";
        put_sample(encoder, &sample);
        if (has_timeline)
            number(encoder, &encoder->samples, sample.tally);
        if (!is_time || live_sample_has_no_stack(&sample) ||
            (user_only && sample.mode != LIVE_MODE_USER))
            continue;
        for (size_t i = 0; i < LIVE_TIME_VALUES; i++)
            encoder->observed[i] += sample.values[i];
    }
    return found < 0 ? damaged : NULL;
}

static void put_timeline(struct encoder *encoder)
{
    const struct live_timeline *timeline = live_timeline_of(&encoder->reader);
    uint32_t sample_count = numbering_count(&encoder->samples);
    const struct live_event_block *block;

    if (!timeline)
        return;
    for (size_t position = 0; (block = live_next_event_block(&encoder->reader, &position));) {
        drain_if_full(encoder);
        live_put_event_block(&encoder->reader, block, &encoder->samples, sample_count,
                             encoder->out);
    }
    live_put_timeline_bounds(&encoder->reader, timeline, encoder->out);
}

static void put_fingerprint(struct encoder *encoder, uint32_t id, const struct live_module *module)
{
    const uint64_t numbers[] = {id, module->start, module->fingerprint};
    char comment[sizeof FINGERPRINT_COMMENT + 3 * sizeof "18446744073709551615"];
    struct text text = text_copy(comment, sizeof comment, FINGERPRINT_COMMENT);

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        text_add(&text, i ? "\t" : "");
        text_add_number(&text, numbers[i], 10);
    }
    wire_put_number(encoder->out, PPROF_COMMENT, transient_string(encoder, comment));
}

static void put_mapping(struct encoder *encoder, const struct live_module *module)
{
    struct byte_buffer *out = encoder->out;
    uint32_t known = numbering_count(&encoder->mappings);
    uint32_t id = number(encoder, &encoder->mappings, module->id);
    char build_id[2 * LIVE_MAX_BUILD_ID + 1];

    if (id <= known)
        return;
    text_of_bytes(build_id, module->build_id, module->build_id_size);

    size_t start = wire_begin(out, PPROF_MAPPING);
    wire_put_number(out, PPROF_MAPPING_ID, id);
    wire_put_number(out, PPROF_MAPPING_MEMORY_START, module->start);
    wire_put_number(out, PPROF_MAPPING_MEMORY_LIMIT, module->limit);
    wire_put_number(out, PPROF_MAPPING_FILE_OFFSET, module->file_offset);
    wire_put_number(out, PPROF_MAPPING_FILENAME, lasting_string(encoder, module->path));
    wire_put_number(out, PPROF_MAPPING_BUILD_ID, transient_string(encoder, build_id));
    wire_end(out, start);
    if (!module->build_id_size && module->fingerprint)
        put_fingerprint(encoder, id, module);
}

/* pprof takes the first mapping for the program itself. */
static void put_mappings(struct encoder *encoder)
{
    for (int pass = 0; pass < 2; pass++) {
        const struct live_module *module;

        for (size_t position = 0; (module = live_next_module(&encoder->reader, &position));) {
            if (pass == 1 || module->id == encoder->reader.header.main_module)
                put_mapping(encoder, module);
        }
    }
}

static void put_named_location(struct encoder *encoder, uint32_t id, struct live_frame_name name)
{
    struct byte_buffer *out = encoder->out;

    size_t start = wire_begin(out, PPROF_FUNCTION);
    wire_put_number(out, PPROF_FUNCTION_ID, id);
    wire_put_number(out, PPROF_FUNCTION_NAME, lasting_string(encoder, name.function));
    wire_put_number(out, PPROF_FUNCTION_FILENAME, lasting_string(encoder, name.file));
    wire_end(out, start);

    start = wire_begin(out, PPROF_LOCATION);
    wire_put_number(out, PPROF_LOCATION_ID, id);
    size_t line = wire_begin(out, PPROF_LOCATION_LINE);
    wire_put_number(out, PPROF_LINE_FUNCTION_ID, id);
    wire_put_number(out, PPROF_LINE_LINE, name.line);
    wire_end(out, line);
    wire_end(out, start);
}

static const char *put_locations(struct encoder *encoder)
{
    struct byte_buffer *out = encoder->out;
    uint32_t mapping_count = numbering_count(&encoder->mappings);

    for (uint32_t id = 1; id <= numbering_count(&encoder->locations); id++) {
        live_frame frame = numbering_key(&encoder->locations, id);
        unsigned module = live_frame_module(frame);

        drain_if_full(encoder);
        if (frame & LIVE_PSEUDO) {
            struct live_frame_name name = live_name_of(&encoder->reader, frame);

            if (!name.function)
                return damaged;
            put_named_location(encoder, id, name);
            continue;
        }

        uint32_t mapping = module ? number(encoder, &encoder->mappings, module) : 0;
        if (mapping > mapping_count)
            return damaged;

        size_t start = wire_begin(out, PPROF_LOCATION);
        wire_put_number(out, PPROF_LOCATION_ID, id);
        wire_put_number(out, PPROF_LOCATION_MAPPING_ID, mapping);
        wire_put_number(out, PPROF_LOCATION_ADDRESS, frame & LIVE_ADDRESS_MASK);
        wire_end(out, start);
    }
    return NULL;
}

static void put_comment(void *target, const char *comment)
{
    struct encoder *encoder = target;

    wire_put_number(encoder->out, PPROF_COMMENT, transient_string(encoder, comment));
}

static void put_stored_facts(struct encoder *encoder)
{
    const struct live_fact *fact;

    for (size_t position = 0; (fact = live_next_fact(&encoder->reader, &position));) {
        size_t start = wire_begin(&encoder->strings, PPROF_STRING_TABLE);

        byte_buffer_append(&encoder->strings, FACT_PREFIX, strlen(FACT_PREFIX));
        byte_buffer_append(&encoder->strings, fact->text, strlen(fact->text));
        wire_end(&encoder->strings, start);
        wire_put_number(encoder->out, PPROF_COMMENT,
                        number(encoder, &encoder->string_ids, ~encoder->transient_strings++));
    }
}

static const char *put_profile(struct encoder *encoder)
{
    const struct live_header *header = &encoder->reader.header;
    const struct fact_sink sink = {put_comment, encoder};
    struct byte_buffer *out = encoder->out;
    bool is_of_heap = live_is_of_heap(header);

    wire_put_bytes(&encoder->strings, PPROF_STRING_TABLE, "", 0);
    for (unsigned column = 0; column < live_shown_values(header); column++)
        put_value_type(encoder, PPROF_SAMPLE_TYPE, column);
    put_value_type(encoder, PPROF_PERIOD_TYPE, header->period_value);
    wire_put_number(out, PPROF_PERIOD, is_of_heap ? encoder->reader.heap.interval : header->period);
    if (is_of_heap)
        wire_put_number(out, PPROF_DEFAULT_SAMPLE_TYPE,
                        lasting_string(encoder, header->value_types[LIVE_INUSE_SPACE].name));
    wire_put_number(out, PPROF_TIME_NANOS, header->start_ns);
    wire_put_number(out, PPROF_DURATION_NANOS, header->wall_ns);

    /* A module is stored before any stack that uses it, so in this order none is missed. */
    const char *problem = put_samples(encoder);
    if (problem)
        return problem;
    put_timeline(encoder);
    put_mappings(encoder);
    problem = put_locations(encoder);

    live_put_facts(header, encoder->observed, &sink);
    if (is_of_heap)
        live_put_heap_facts(&encoder->reader.heap, &sink);
    put_stored_facts(encoder);
    for (const char *const *comment = encoder->comments; comment && *comment; comment++)
        put_comment(encoder, *comment);
    byte_buffer_append(out, encoder->strings.data, encoder->strings.size);
    return out->failed || encoder->strings.failed ? "out of memory" : problem;
}

static const char *convert(const void *image, size_t size, const struct pprof_ending *ending,
                           const struct pprof_drain *drain, struct byte_buffer *out)
{
    struct encoder encoder = {.out = out, .drain = drain};
    const char *problem = live_reader_open(&encoder.reader, image, size);

    if (!problem) {
        if (ending) {
            encoder.reader.header.end = (uint8_t)ending->end;
            encoder.comments = ending->comments;
        }
        problem = put_profile(&encoder);
    }
    byte_buffer_release(&encoder.strings);
    numbering_release(&encoder.string_ids);
    numbering_release(&encoder.locations);
    numbering_release(&encoder.mappings);
    numbering_release(&encoder.samples);
    return problem;
}

const char *live_to_pprof(const void *image, size_t size, struct byte_buffer *out)
{
    return convert(image, size, NULL, NULL, out);
}

const char *live_to_pprof_ending(const void *image, size_t size, const struct pprof_ending *ending,
                                 const struct pprof_drain *drain, struct byte_buffer *out)
{
    return convert(image, size, ending, drain, out);
}
