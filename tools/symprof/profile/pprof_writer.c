#include "profile/pprof_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "format/fingerprint.h"
#include "format/pprof.h"
#include "format/wire.h"
#include "profile/facts.h"
#include "profile/timeline_writer.h"
#include "util/text.h"

enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8, CHUNK_SIZE = 1 << 16 };

struct writer {
    const struct profile *profile;
    struct byte_buffer out;
    struct key_table strings;
    /* pprof keeps a line's file in its function, so a line from another file needs an alias. */
    struct key_table aliases;
};

static uint32_t string_index(struct writer *writer, const char *text)
{
    return text ? key_table_add(&writer->strings, text, strlen(text), NULL) : 0;
}

static void put_string(struct writer *writer, unsigned field, const char *text)
{
    wire_put_number(&writer->out, field, string_index(writer, text));
}

static void put_value_type(struct writer *writer, unsigned field, struct value_type type)
{
    size_t start = wire_begin(&writer->out, field);

    put_string(writer, PPROF_VALUE_TYPE_TYPE, type.type);
    put_string(writer, PPROF_VALUE_TYPE_UNIT, type.unit);
    wire_end(&writer->out, start);
}

static void put_label(struct writer *writer, const struct label *label)
{
    size_t start = wire_begin(&writer->out, PPROF_SAMPLE_LABEL);

    put_string(writer, PPROF_LABEL_KEY, label->key);
    put_string(writer, PPROF_LABEL_STR, label->text);
    wire_put_number(&writer->out, PPROF_LABEL_NUM, (uint64_t)label->number);
    put_string(writer, PPROF_LABEL_NUM_UNIT, label->unit);
    wire_end(&writer->out, start);
}

static void put_sample(struct writer *writer, size_t id)
{
    const struct profile *profile = writer->profile;
    const struct sample *sample = &profile->samples.items[id];
    struct byte_buffer *out = &writer->out;
    size_t depth, label_count, start = wire_begin(out, PPROF_SAMPLE);
    const uint32_t *locations = profile_stack(profile, sample->stack, &depth);
    const struct label *labels = profile_labels(profile, sample->labels, &label_count);

    size_t list = wire_begin(out, PPROF_SAMPLE_LOCATION_ID);
    for (size_t i = 0; i < depth; i++)
        wire_put_varint(out, locations[i] + 1);
    wire_end(out, list);

    list = wire_begin(out, PPROF_SAMPLE_VALUE);
    for (size_t i = 0; i < profile->types.count; i++)
        wire_put_varint(out,
                        (uint64_t)(sample_values(profile, id)[i] * (sample->is_base ? -1 : 1)));
    wire_end(out, list);

    for (size_t i = 0; i < label_count; i++)
        put_label(writer, &labels[i]);
    if (sample->is_base)
        put_label(writer, &(struct label){.key = BASE_LABEL, .text = "true"});
    wire_end(out, start);
}

static void put_mapping(struct writer *writer, uint32_t id, bool has_names)
{
    const struct mapping *mapping = &writer->profile->mappings.items[id];
    struct byte_buffer *out = &writer->out;
    size_t start = wire_begin(out, PPROF_MAPPING);

    wire_put_number(out, PPROF_MAPPING_ID, id + 1);
    wire_put_number(out, PPROF_MAPPING_MEMORY_START, mapping->start);
    wire_put_number(out, PPROF_MAPPING_MEMORY_LIMIT, mapping->limit);
    wire_put_number(out, PPROF_MAPPING_FILE_OFFSET, mapping->offset);
    put_string(writer, PPROF_MAPPING_FILENAME, *mapping->path ? mapping->path : mapping->binary);
    put_string(writer, PPROF_MAPPING_BUILD_ID, mapping->build_id);
    for (unsigned flag = PPROF_MAPPING_HAS_FUNCTIONS; flag <= PPROF_MAPPING_HAS_INLINE_FRAMES;
         flag++)
        wire_put_number(out, flag, has_names);
    wire_end(out, start);

    put_string(writer, PPROF_COMMENT,
               intern_format(SAVED_MAPPING "%" PRIu32 "\t%" PRIu64 "\t%d\t%" PRIu32 "\t%d\t%s",
                             id + 1, mapping->start, mapping->is_main, mapping->process,
                             mapping->status, mapping->remedy));
    if (mapping->fingerprint)
        put_string(writer, PPROF_COMMENT,
                   intern_format(FINGERPRINT_COMMENT "%" PRIu32 "\t%" PRIu64 "\t%" PRIu64, id + 1,
                                 mapping->start, mapping->fingerprint));
}

static void put_mappings(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    bool *has_names = xcalloc(profile->mappings.count, sizeof(*has_names));

    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];

        if (location->mapping != NO_ID && location->line_count)
            has_names[location->mapping] = true;
    }
    /* Programs come first, since pprof takes the first mapping for the program. */
    for (int is_main = 1; is_main >= 0; is_main--)
        for (uint32_t id = 0; id < profile->mappings.count; id++)
            if (profile->mappings.items[id].is_main == is_main)
                put_mapping(writer, id, has_names[id]);
    free(has_names);
}

static void put_function(struct writer *writer, uint64_t id, const struct function *function,
                         const char *file)
{
    size_t start = wire_begin(&writer->out, PPROF_FUNCTION);

    wire_put_number(&writer->out, PPROF_FUNCTION_ID, id);
    put_string(writer, PPROF_FUNCTION_NAME, function->name);
    put_string(writer, PPROF_FUNCTION_SYSTEM_NAME, function->system_name);
    put_string(writer, PPROF_FUNCTION_FILENAME, file);
    wire_put_number(&writer->out, PPROF_FUNCTION_START_LINE, (uint64_t)function->start_line);
    wire_end(&writer->out, start);
    if (function->sharers)
        put_string(writer, PPROF_COMMENT,
                   intern_format(SAVED_SHARERS "%" PRIu64 "\t%s", id, function->sharers));
}

/* The id of the function that carries this line's file. Writes it if it is a new alias. */
static uint64_t function_for(struct writer *writer, const struct line *line)
{
    const struct function *function = &writer->profile->functions.items[line->function];
    uint64_t key[] = {line->function, (uintptr_t)line->file};
    bool added;

    if (line->file == function->file)
        return line->function + 1;
    uint64_t id = writer->profile->functions.count + 1 +
                  key_table_add(&writer->aliases, key, sizeof(key), &added);
    if (added) {
        put_function(writer, id, function, line->file);
        put_string(writer, PPROF_COMMENT,
                   intern_format(SAVED_ALIAS "%" PRIu64 "\t%" PRIu32, id, line->function + 1));
    }
    return id;
}

static void put_location(struct writer *writer, uint32_t id)
{
    const struct location *location = &writer->profile->locations.items[id];
    const struct line *lines = location_lines(writer->profile, location);
    struct byte_buffer *out = &writer->out;

    /* New aliases must be written outside the location's message. */
    for (size_t i = 0; i < location->line_count; i++)
        function_for(writer, &lines[i]);

    size_t start = wire_begin(out, PPROF_LOCATION);
    wire_put_number(out, PPROF_LOCATION_ID, id + 1);
    if (location->mapping != NO_ID)
        wire_put_number(out, PPROF_LOCATION_MAPPING_ID, location->mapping + 1);
    wire_put_number(out, PPROF_LOCATION_ADDRESS, location->address);
    for (size_t i = 0; i < location->line_count; i++) {
        size_t line = wire_begin(out, PPROF_LOCATION_LINE);

        wire_put_number(out, PPROF_LINE_FUNCTION_ID, function_for(writer, &lines[i]));
        wire_put_number(out, PPROF_LINE_LINE, (uint64_t)lines[i].number);
        wire_end(out, line);
    }
    wire_end(out, start);
}

static void put_header(struct writer *writer)
{
    const struct profile *profile = writer->profile;

    for (size_t i = 0; i < profile->types.count; i++)
        put_value_type(writer, PPROF_SAMPLE_TYPE, profile->types.items[i]);
    if (profile->period_type.type)
        put_value_type(writer, PPROF_PERIOD_TYPE, profile->period_type);
    wire_put_number(&writer->out, PPROF_PERIOD, (uint64_t)profile->period);
    wire_put_number(&writer->out, PPROF_TIME_NANOS, (uint64_t)profile->time_ns);
    wire_put_number(&writer->out, PPROF_DURATION_NANOS, (uint64_t)profile->duration_ns);
    put_string(writer, PPROF_DEFAULT_SAMPLE_TYPE, profile->default_type);
    put_string(writer, PPROF_DOC_URL, profile->doc_url);
    put_string(writer, PPROF_DROP_FRAMES, profile->drop_frames);
    put_string(writer, PPROF_KEEP_FRAMES, profile->keep_frames);
    for (size_t i = 0; i < profile->comments.count; i++)
        put_string(writer, PPROF_COMMENT, profile->comments.items[i]);
    for (size_t i = 0; i < profile->processes.count; i++)
        put_string(
            writer, PPROF_COMMENT,
            intern_format(SAVED_PROCESS "%s", process_format_facts(&profile->processes.items[i])));
}

static void write_gzip(const struct byte_buffer *bytes, FILE *out)
{
    z_stream stream = {.next_in = bytes->data, .avail_in = (uInt)bytes->size};
    unsigned char chunk[CHUNK_SIZE];
    int status;

    if (bytes->size > UINT_MAX)
        die("the profile is too large to write: over 4 GiB");
    if (bytes->failed || deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                      MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        die("out of memory");
    do {
        stream.next_out = chunk;
        stream.avail_out = sizeof(chunk);
        status = deflate(&stream, Z_FINISH);
        fwrite(chunk, 1, sizeof(chunk) - stream.avail_out, out);
    } while (status == Z_OK);
    deflateEnd(&stream);
}

void pprof_write(const struct profile *profile, FILE *out)
{
    struct writer writer = {.profile = profile};

    string_index(&writer, "");
    put_header(&writer);
    put_mappings(&writer);
    for (size_t i = 0; i < profile->functions.count; i++)
        put_function(&writer, i + 1, &profile->functions.items[i],
                     profile->functions.items[i].file);
    for (uint32_t i = 0; i < profile->locations.count; i++)
        put_location(&writer, i);
    for (size_t i = 0; i < profile->samples.count; i++)
        put_sample(&writer, i);
    for (uint32_t i = 0; i < key_table_count(&writer.strings); i++) {
        size_t size;
        const void *text = key_table_key(&writer.strings, i, &size);

        wire_put_bytes(&writer.out, PPROF_STRING_TABLE, text, size);
    }
    put_timeline(profile, &writer.out);
    write_gzip(&writer.out, out);
    byte_buffer_release(&writer.out);
    key_table_release(&writer.strings);
    key_table_release(&writer.aliases);
}
