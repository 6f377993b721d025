/* gperftools' CPU profile: a header, records of (count, depth, addresses) and a trailer, all in the
 * profiled process's words, and then text. */
#include "input/legacy.h"

#include <stdlib.h>
#include <string.h>

#include "format/metadata.h"
#include "input/legacy_text.h"
#include "util/text.h"

enum { HEADER_SIZE = 1, HEADER_VERSION, HEADER_PERIOD, HEADER_WORDS = 5, MAX_HEADER_WORDS = 64 };
enum { RECORD_COUNT, RECORD_DEPTH, RECORD_STACK };
enum { VERSION_JAVA = 1, MAX_PERIOD_US = 1000000000, USUAL_TICK_US = 4000 };
/* Where gperftools stops walking, depending on its unwinder. */
enum { LEAST_CUT_DEPTH = 253, GREATEST_CUT_DEPTH = 254 };

/* Old versions of gperftools left their own handler on the stack. */
#define HANDLER_FRAMES "ProfileData::Add|(ProfileData|CpuProfiler)::prof_handler"

struct legacy_reader {
    struct bytes input;
    size_t word_size;
    bool is_big_endian, is_java;
    size_t first_record, end_of_records; /* in words */
    struct legacy_text text;
    struct key_table addresses;
    ARRAY(uint32_t) locations; /* one for each of `addresses` */
    ARRAY(uint32_t) stack;
};

static size_t word_count(const struct legacy_reader *reader)
{
    return reader->input.size / reader->word_size;
}

static uint64_t word(const struct legacy_reader *reader, size_t index)
{
    const uint8_t *bytes = reader->input.data + index * reader->word_size;
    uint64_t value = 0;

    for (size_t i = 0; i < reader->word_size; i++)
        value = value << 8 | bytes[reader->is_big_endian ? i : reader->word_size - 1 - i];
    return value;
}

static size_t next_record(const struct legacy_reader *reader, size_t record)
{
    return record + RECORD_STACK + word(reader, record + RECORD_DEPTH);
}

static bool detect_layout(struct legacy_reader *reader)
{
    for (unsigned layout = 0; layout < 4; layout++) {
        reader->word_size = layout & 2 ? 8 : 4;
        reader->is_big_endian = layout & 1;
        if (word_count(reader) <= HEADER_SIZE || word(reader, 0) != 0)
            continue;
        uint64_t size = word(reader, HEADER_SIZE);
        if (size >= HEADER_WORDS - 2 && size <= MAX_HEADER_WORDS) {
            reader->first_record = 2 + size;
            return true;
        }
    }
    return false;
}

bool is_legacy(struct bytes input)
{
    return detect_layout(&(struct legacy_reader){.input = input});
}

static bool read_header(struct legacy_reader *reader, struct profile *profile, struct error *error)
{
    if (!detect_layout(reader) || word_count(reader) < reader->first_record)
        return fail(error, "the file is cut short, inside its header");

    uint64_t period = word(reader, HEADER_PERIOD);
    if (word(reader, HEADER_VERSION) > VERSION_JAVA || !period || period > MAX_PERIOD_US)
        return fail(error, "its gperftools header is damaged: bad version or sampling period");
    reader->is_java = word(reader, HEADER_VERSION) == VERSION_JAVA;
    profile_add_cpu_types(profile);
    profile->period = (int64_t)period * 1000;
    if (reader->is_java)
        return true;
    profile->drop_frames = intern(HANDLER_FRAMES);
    if (period < USUAL_TICK_US)
        profile_add_comment(profile,
                            "If gperftools wrote this, the times may be too low: it records the "
                            "rate asked for, but gets at most the kernel's tick, often 250 Hz.");
    return true;
}

/* Checks that every record is whole. A flushed file has neither trailer nor text. */
static bool find_text(struct legacy_reader *reader, struct bytes *text, struct error *error)
{
    size_t at = reader->first_record;

    *text = (struct bytes){0};
    for (; at * reader->word_size < reader->input.size; at = next_record(reader, at)) {
        size_t left = word_count(reader) - at;
        uint64_t depth = left >= RECORD_STACK ? word(reader, at + RECORD_DEPTH) : 0;

        if (!check_depth(depth, error))
            return false;
        if (left < RECORD_STACK + depth)
            return fail(error, "the file is cut short, inside the record at byte %zu",
                        at * reader->word_size);
        if (!depth && !word(reader, at + RECORD_COUNT))
            return fail(error, "the record at byte %zu is damaged", at * reader->word_size);
        if (depth == 1 && !word(reader, at + RECORD_COUNT) && !word(reader, at + RECORD_STACK)) {
            size_t start = next_record(reader, at) * reader->word_size;

            *text = (struct bytes){reader->input.data + start, reader->input.size - start};
            break;
        }
    }
    reader->end_of_records = at;
    return true;
}

static bool is_in_c_library(const struct mapping *mapping)
{
    const char *name = mapping ? base_name(mapping->path) : "";

    return starts_with(name, "libpthread") || starts_with(name, "libc.") ||
           starts_with(name, "libc-");
}

/* Old versions put the signal trampoline, or the leaf again, second in every stack. Sharing a
 * second frame proves nothing, since small programs have one hot call site; but no call in the C
 * library leads straight to code in several modules and to nowhere deeper. */
static bool second_frame_is_false(const struct legacy_reader *reader)
{
    const struct mapping *leaf_module = NULL;
    bool doubled = true, shared = true, leaves_differ = false;
    uint64_t second = 0;
    size_t records = 0;

    for (size_t at = reader->first_record; at < reader->end_of_records;
         at = next_record(reader, at)) {
        if (word(reader, at + RECORD_DEPTH) < 2)
            continue;
        uint64_t leaf = word(reader, at + RECORD_STACK), own = word(reader, at + RECORD_STACK + 1);
        const struct mapping *module = legacy_text_mapping(&reader->text, leaf);

        doubled &= own == leaf;
        shared &= !records || own == second;
        leaves_differ |= records && module != leaf_module;
        second = own;
        leaf_module = module;
        records++;
    }
    return (doubled && records > 1) ||
           (shared && leaves_differ && is_in_c_library(legacy_text_mapping(&reader->text, second)));
}

static uint32_t location_at(struct legacy_reader *reader, struct profile *profile, uint64_t address)
{
    uint32_t id = key_table_add(&reader->addresses, &address, sizeof(address), NULL);

    if (id >= reader->locations.count)
        ARRAY_PUSH(reader->locations, legacy_text_location(&reader->text, profile, address));
    return reader->locations.items[id];
}

static bool read_records(struct legacy_reader *reader, struct profile *profile, struct error *error)
{
    bool skip_second = !reader->is_java && second_frame_is_false(reader);
    struct sample sample = {.labels = profile_add_labels(profile, NULL, 0)};

    for (size_t at = reader->first_record; at < reader->end_of_records;
         at = next_record(reader, at)) {
        uint64_t count = word(reader, at + RECORD_COUNT), depth = word(reader, at + RECORD_DEPTH);
        int64_t values[2] = {(int64_t)count};

        if (__builtin_mul_overflow(count, profile->period, &values[1]))
            return fail(error, "the record at byte %zu is damaged: its count is impossible",
                        at * reader->word_size);
        reader->stack.count = 0;
        for (size_t i = 0; i < depth; i++) {
            uint64_t address = word(reader, at + RECORD_STACK + i);
            bool is_return_address = i && address && !reader->is_java;

            if (i != 1 || !skip_second)
                ARRAY_PUSH(reader->stack,
                           location_at(reader, profile, address - is_return_address));
        }
        if (!reader->is_java && depth >= LEAST_CUT_DEPTH && depth <= GREATEST_CUT_DEPTH)
            ARRAY_PUSH(reader->stack, profile_add_bare_frame(profile, FRAME_TOO_DEEP));
        sample.stack = profile_add_stack(profile, reader->stack.items, reader->stack.count);
        if (!profile_add_sample(profile, sample, values, error))
            return false;
    }
    return true;
}

bool read_legacy(struct profile *profile, struct bytes input, struct error *error)
{
    struct legacy_reader reader = {.input = input};
    struct bytes text;

    if (!read_header(&reader, profile, error) || !find_text(&reader, &text, error))
        return false;
    if (!text.data)
        profile_add_comment(profile, "The file has no trailer: it was flushed or cut short, and "
                                     "later samples are missing.");
    legacy_text_read(&reader.text, profile, text, reader.is_java);

    bool ok = read_records(&reader, profile, error);
    legacy_text_release(&reader.text);
    key_table_release(&reader.addresses);
    free(reader.locations.items);
    free(reader.stack.items);
    return ok;
}
