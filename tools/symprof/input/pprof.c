/* profile.proto. Fields come in any order, so each kind is read in a pass of its own. */
#include "input/pprof.h"

#include <string.h>

#include "format/pprof.h"
#include "input/pprof_comments.h"
#include "input/pprof_timeline.h"
#include "input/protobuf.h"
#include "util/text.h"

struct pprof_reader {
    struct profile *profile;
    struct message file;
    struct message spans[PPROF_DOC_URL + 1]; /* from the first field of each number to the last */
    struct message timeline;                 /* likewise */
    ARRAY(const char *) strings;
    uint64_t text_allowance; /* how many more bytes of strings the tables may refer to */
    struct id_map mappings, functions, locations;
    struct pprof_comments comments;
    ARRAY(struct line) lines;
    ARRAY(uint32_t) stack;
    ARRAY(struct label) labels;
    ARRAY(uint32_t) samples; /* the id of each of the file's, if events will refer to them */
};

static void reject(const struct pprof_reader *reader, const char *problem)
{
    message_reject(&reader->file, problem);
}

static bool is_within(const struct pprof_reader *reader, size_t count, int limit, const char *what)
{
    if (count >= (size_t)limit)
        reject(reader, intern_format("it is past the limit of %d %s", limit, what));
    return count < (size_t)limit;
}

static const char *string_at(const struct pprof_reader *reader, uint64_t index)
{
    if (index < reader->strings.count)
        return reader->strings.items[index];
    reject(reader, "it refers to a string that it lacks, so it may be cut short");
    return intern("");
}

/* For a string that is then searched or hashed, which a small file could ask for without end. */
static const char *text_at(struct pprof_reader *reader, uint64_t index)
{
    const char *text = string_at(reader, index);

    if (__builtin_sub_overflow(reader->text_allowance, strlen(text), &reader->text_allowance))
        reject(reader, intern_format("its names add up to more than the limit of %d times its size",
                                     MAX_TEXT_RATIO));
    return text;
}

static void define(const struct pprof_reader *reader, struct id_map *map, uint64_t id, uint32_t own)
{
    if (!id_map_put(map, id, own))
        reject(reader, id ? "an id is used twice, as when two profiles are joined end to end"
                          : "a mapping, function or location has the id 0");
}

static void read_string(struct pprof_reader *reader, struct message text)
{
    size_t size = strnlen((const char *)text.at, (size_t)(text.end - text.at));

    if (size && !reader->strings.count)
        reject(reader, "its string table does not begin with the empty string");
    if (is_within(reader, reader->strings.count, MAX_STRINGS, "strings"))
        ARRAY_PUSH(reader->strings, intern_bytes(text.at, size));
}

static struct value_type read_value_type(const struct pprof_reader *reader, struct message message)
{
    uint64_t fields[PPROF_VALUE_TYPE_UNIT + 1] = {0};

    message_read_numbers(message, fields, COUNT_OF(fields));
    return (struct value_type){string_at(reader, fields[PPROF_VALUE_TYPE_TYPE]),
                               string_at(reader, fields[PPROF_VALUE_TYPE_UNIT])};
}

/* Nonsense in a field that only informs is taken as unknown. */
static int64_t read_time(const struct field *field)
{
    return field_number(field) <= INT64_MAX / 2 ? (int64_t)field->value : 0;
}

static void read_header_field(struct pprof_reader *reader, const struct field *field)
{
    struct profile *profile = reader->profile;

    switch (field->number) {
    case PPROF_SAMPLE_TYPE:
        if (is_within(reader, profile->types.count, MAX_SAMPLE_TYPES, "sample types"))
            ARRAY_PUSH(profile->types, read_value_type(reader, field_message(field)));
        break;
    case PPROF_PERIOD_TYPE:
        profile->period_type = read_value_type(reader, field_message(field));
        break;
    case PPROF_TIME_NANOS:
        if (profile->time_ns)
            reject(reader, "it holds two profiles end to end; give them as separate files");
        profile->time_ns = read_time(field);
        break;
    case PPROF_DURATION_NANOS:
        profile->duration_ns = read_time(field);
        break;
    case PPROF_PERIOD:
        profile->period = read_time(field);
        break;
    case PPROF_DROP_FRAMES:
        profile->drop_frames = string_at(reader, field_number(field));
        break;
    case PPROF_KEEP_FRAMES:
        profile->keep_frames = string_at(reader, field_number(field));
        break;
    case PPROF_DEFAULT_SAMPLE_TYPE:
        profile->default_type = string_at(reader, field_number(field));
        break;
    case PPROF_DOC_URL:
        profile->doc_url = string_at(reader, field_number(field));
        break;
    case PPROF_COMMENT: {
        struct message indices = field_numbers(field);

        for (uint64_t index; !*indices.problem && message_next_varint(&indices, &index);)
            pprof_comments_add(&reader->comments, profile, text_at(reader, index));
        break;
    }
    default:
        break;
    }
}

static void read_mapping(struct pprof_reader *reader, struct message message)
{
    uint64_t fields[PPROF_MAPPING_BUILD_ID + 1] = {0};

    message_read_numbers(message, fields, COUNT_OF(fields));
    struct mapping mapping = {
        .path = text_at(reader, fields[PPROF_MAPPING_FILENAME]),
        .build_id = text_at(reader, fields[PPROF_MAPPING_BUILD_ID]),
        .start = fields[PPROF_MAPPING_MEMORY_START],
        .limit = fields[PPROF_MAPPING_MEMORY_LIMIT],
        .offset = fields[PPROF_MAPPING_FILE_OFFSET],
        .process = reader->comments.has_facts ? 0 : NO_ID,
    };
    mapping.is_generated = is_anonymous_path(mapping.path);
    mapping.is_main = !reader->profile->mappings.count && !mapping.is_generated;
    pprof_comments_restore(&reader->comments, reader->profile, fields[PPROF_MAPPING_ID], &mapping);
    define(reader, &reader->mappings, fields[PPROF_MAPPING_ID],
           profile_add_mapping(reader->profile, &mapping));
}

static void read_function(struct pprof_reader *reader, struct message message)
{
    uint64_t fields[PPROF_FUNCTION_START_LINE + 1] = {0};

    message_read_numbers(message, fields, COUNT_OF(fields));
    struct function function = {
        .name = text_at(reader, fields[PPROF_FUNCTION_NAME]),
        .system_name = text_at(reader, fields[PPROF_FUNCTION_SYSTEM_NAME]),
        .file = text_at(reader, fields[PPROF_FUNCTION_FILENAME]),
        .start_line = (int64_t)fields[PPROF_FUNCTION_START_LINE],
    };
    if (!*function.name)
        function.name = function.system_name;
    function.sharers =
        pprof_comments_sharers(&reader->comments, fields[PPROF_FUNCTION_ID], function.name);
    define(reader, &reader->functions, fields[PPROF_FUNCTION_ID],
           profile_add_function(reader->profile, &function));
}

static void read_line(struct pprof_reader *reader, struct message message)
{
    const struct function *functions = reader->profile->functions.items;
    uint64_t fields[PPROF_LINE_LINE + 1] = {0};

    message_read_numbers(message, fields, COUNT_OF(fields));
    uint64_t id = fields[PPROF_LINE_FUNCTION_ID];
    struct line line = {id_map_get(&reader->functions, id), (int64_t)fields[PPROF_LINE_LINE], NULL};
    uint32_t original =
        id_map_get(&reader->functions, pprof_comments_original(&reader->comments, id));

    if (line.function == NO_ID) {
        reject(reader, "a location refers to a function that it lacks");
        return;
    }
    if (original != NO_ID && functions[original].name == functions[line.function].name) {
        line.file = functions[line.function].file;
        line.function = original;
    }
    if (is_within(reader, reader->lines.count, MAX_INLINE_DEPTH, "inlined frames at one address"))
        ARRAY_PUSH(reader->lines, line);
}

/* For an address outside every mapping. libsampler lists every module, so there it is generated
 * code; in a file without mappings it can only be the program's. */
static uint32_t implied_mapping(const struct pprof_reader *reader)
{
    struct mapping mapping = {.limit = UINT64_MAX};

    if (reader->comments.has_facts) {
        mapping.path = GENERATED_CODE_PATH;
        mapping.is_generated = true;
    } else if (reader->mappings.values.count) {
        return NO_ID;
    }
    mapping.is_main = !mapping.is_generated;
    return profile_add_mapping(reader->profile, &mapping);
}

static void read_location(struct pprof_reader *reader, struct message message)
{
    uint64_t fields[PPROF_LOCATION_ADDRESS + 1] = {0};

    reader->lines.count = 0;
    for (struct field field; message_next_field(&message, &field);) {
        if (field.number < COUNT_OF(fields))
            fields[field.number] = field_number(&field);
        else if (field.number == PPROF_LOCATION_LINE)
            read_line(reader, field_message(&field));
    }

    uint64_t address = fields[PPROF_LOCATION_ADDRESS];
    uint32_t mapping = id_map_get(&reader->mappings, fields[PPROF_LOCATION_MAPPING_ID]);
    if (mapping == NO_ID && address && !reader->lines.count)
        mapping = implied_mapping(reader);
    define(reader, &reader->locations, fields[PPROF_LOCATION_ID],
           profile_add_location(reader->profile, mapping, address, reader->lines.items,
                                reader->lines.count));
}

static void read_stack(struct pprof_reader *reader, struct message ids)
{
    for (uint64_t id; message_next_varint(&ids, &id);) {
        uint32_t location = id_map_get(&reader->locations, id);

        if (location == NO_ID)
            reject(reader, "a sample refers to a location that it lacks, so it may be cut short");
        if (!is_within(reader, reader->stack.count, MAX_STACK_DEPTH, "frames in a stack"))
            return;
        ARRAY_PUSH(reader->stack, location);
    }
}

static void read_label(struct pprof_reader *reader, struct message message, struct sample *sample)
{
    uint64_t fields[PPROF_LABEL_NUM_UNIT + 1] = {0};

    message_read_numbers(message, fields, COUNT_OF(fields));
    struct label label = {
        .key = string_at(reader, fields[PPROF_LABEL_KEY]),
        .text = string_at(reader, fields[PPROF_LABEL_STR]),
        .unit = string_at(reader, fields[PPROF_LABEL_NUM_UNIT]),
        .number = (int64_t)fields[PPROF_LABEL_NUM],
    };
    if (strcmp(label.key, BASE_LABEL) == 0)
        sample->is_base = strcmp(label.text, "true") == 0;
    else if (is_within(reader, reader->labels.count, MAX_LABELS, "labels on a sample"))
        ARRAY_PUSH(reader->labels, label);
}

static void read_sample(struct pprof_reader *reader, struct message message)
{
    struct profile *profile = reader->profile;
    struct sample sample = {0};
    struct error error;
    uint64_t values[MAX_SAMPLE_TYPES];
    size_t count = 0;

    reader->stack.count = reader->labels.count = 0;
    for (struct field field; message_next_field(&message, &field);) {
        if (field.number == PPROF_SAMPLE_LOCATION_ID) {
            read_stack(reader, field_numbers(&field));
        } else if (field.number == PPROF_SAMPLE_LABEL) {
            read_label(reader, field_message(&field), &sample);
        } else if (field.number == PPROF_SAMPLE_VALUE) {
            struct message numbers = field_numbers(&field);

            for (uint64_t value; message_next_varint(&numbers, &value); count++)
                values[count % MAX_SAMPLE_TYPES] = value;
        }
    }
    if (count != profile->types.count) {
        reject(reader, "a sample's values do not match its sample types");
        return;
    }
    for (size_t i = 0; sample.is_base && i < count; i++)
        values[i] = -values[i];
    sample.stack = profile_add_stack(profile, reader->stack.items, reader->stack.count);
    sample.labels = profile_add_labels(profile, reader->labels.items, reader->labels.count);
    if (!profile_add_sample(profile, sample, (const int64_t *)values, &error))
        reject(reader, intern(error.text));
    else if (reader->timeline.at && !profile->timeline.is_skipped)
        ARRAY_PUSH(reader->samples, profile_find_sample(profile, sample));
}

static void find_spans(struct pprof_reader *reader)
{
    struct message file = reader->file;
    const uint8_t *start = file.at;

    for (size_t i = 0; i < COUNT_OF(reader->spans); i++)
        reader->spans[i] = (struct message){.problem = file.problem};
    reader->timeline = (struct message){.problem = file.problem};
    for (struct field field; message_next_field(&file, &field); start = file.at) {
        if (field.number >= COUNT_OF(reader->spans) && field.number != PPROF_TIMELINE)
            continue;
        struct message *span =
            field.number == PPROF_TIMELINE ? &reader->timeline : &reader->spans[field.number];
        span->at = span->at ? span->at : start;
        span->end = file.at;
    }
}

static void read_header(struct pprof_reader *reader)
{
    for (unsigned number = PPROF_SAMPLE_TYPE; number < COUNT_OF(reader->spans); number++) {
        struct message span = reader->spans[number];
        bool is_table = number >= PPROF_SAMPLE && number <= PPROF_STRING_TABLE;

        for (struct field field; !is_table && message_find_field(&span, number, &field);)
            read_header_field(reader, &field);
    }
    if (!reader->profile->types.count)
        reject(reader, "it has no sample types");
}

static void read_each(struct pprof_reader *reader, unsigned number,
                      void (*read)(struct pprof_reader *, struct message))
{
    struct message span = reader->spans[number];

    for (struct field field; message_find_field(&span, number, &field);)
        read(reader, field_message(&field));
}

/* Every report tells of a deadlock, and only events show whether the threads got out of it. */
static bool may_show_deadlock(const struct pprof_reader *reader)
{
    const char *cycle = intern(LABEL_WAIT_CYCLE), *gone = intern(LABEL_WAIT_HOLDER_GONE);

    for (size_t i = 0; i < reader->strings.count; i++)
        if (reader->strings.items[i] == cycle || reader->strings.items[i] == gone)
            return true;
    return false;
}

bool read_pprof(struct profile *profile, struct bytes input, struct error *error)
{
    const char *problem = NULL;
    struct pprof_reader reader = {profile, .file = {input.data, input.data + input.size, &problem}};

    reader.text_allowance = MAX_TEXT_RATIO * (uint64_t)input.size;
    find_spans(&reader);
    read_each(&reader, PPROF_STRING_TABLE, read_string);
    profile->timeline.is_skipped &= !may_show_deadlock(&reader);
    read_header(&reader);
    read_each(&reader, PPROF_MAPPING, read_mapping);
    read_each(&reader, PPROF_FUNCTION, read_function);
    read_each(&reader, PPROF_LOCATION, read_location);
    read_each(&reader, PPROF_SAMPLE, read_sample);
    read_pprof_timeline(profile, reader.timeline, reader.samples.items, reader.samples.count);
    if (!problem && reader.comments.has_facts)
        pprof_comments_complete(&reader.comments, profile);

    free((void *)reader.strings.items);
    free(reader.lines.items);
    free(reader.stack.items);
    free(reader.labels.items);
    free(reader.samples.items);
    id_map_release(&reader.mappings);
    id_map_release(&reader.functions);
    id_map_release(&reader.locations);
    pprof_comments_release(&reader.comments);
    return !problem || fail(error, "not a valid pprof profile: %s", problem);
}

bool is_whole_pprof(struct bytes input)
{
    const char *problem = NULL;
    struct message file = {input.data, input.data + input.size, &problem};
    bool has_empty_string = false;

    for (struct field field; message_find_field(&file, PPROF_STRING_TABLE, &field);)
        has_empty_string |= field.type == WIRE_BYTES && field.content.at == field.content.end;
    return has_empty_string && !problem;
}

bool begins_like_pprof(struct bytes input)
{
    const char *problem = NULL;
    struct message file = {input.data, input.data + input.size, &problem};
    struct field field, inner;

    /* Writers begin with a sample type, the empty string or the time. */
    if (!message_next_field(&file, &field))
        return false;
    if (field.number == PPROF_SAMPLE_TYPE && field.type == WIRE_BYTES)
        return message_next_field(&field.content, &inner) && inner.number == PPROF_VALUE_TYPE_TYPE;
    if (field.number == PPROF_STRING_TABLE)
        return field.content.at == field.content.end;
    return field.number == PPROF_TIME_NANOS && field.value > UINT32_MAX;
}
