/* A sample is a heading, then its frames from leaf to root on a line each, then an empty line.
 * Without callers it is a single line. */
#include "input/perf_script.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "input/perf_events.h"
#include "util/text.h"

#define EVENT_LABEL "event"
#define KERNEL_START 0xffff000000000000

enum { LINES_TO_TELL_BY = 20, FRAME_INDENT = 17 };

struct perf_reader {
    struct profile *profile;
    struct perf_events events;

    /* Most lines recur, so each is parsed once. */
    struct key_table frame_lines;
    ARRAY(struct line_frame) known_frames;

    /* The sample that is being read. */
    enum { NO_SAMPLE, PERHAPS_SAMPLE, IN_SAMPLE } state;
    struct perf_heading heading;
    ARRAY(struct line_frame) frames;
    ARRAY(struct line) lines;
    ARRAY(uint32_t) stack;

    size_t line_number, heading_number, skipped, first_skipped;
    int64_t first_ns, last_ns;
};

struct line_frame {
    struct perf_frame frame;
    const char *file;
    int64_t line;
    uint32_t known;    /* its place in known_frames, or NO_ID once it has a source line */
    uint32_t location; /* of this frame alone, or NO_ID until that is needed */
};

/* A tab, and an address that is padded to its full width. */
static bool is_surely_frame(struct bytes line)
{
    return line.size >= FRAME_INDENT && line.data[0] == '\t' &&
           isxdigit(line.data[FRAME_INDENT - 1]) &&
           (line.size == FRAME_INDENT || line.data[FRAME_INDENT] == ' ') &&
           parse_perf_frame(line, &(struct perf_frame){0});
}

static bool is_comment(struct bytes line)
{
    return begins_with(line, "# ") || (line.size == 1 && line.data[0] == '#');
}

bool is_perf_script(struct bytes input)
{
    bool follows_heading = false;

    input = without_byte_order_mark(input);
    for (int seen = 0; input.size && seen < LINES_TO_TELL_BY;) {
        struct bytes line = take_whole_line(&input);
        struct perf_heading heading;
        struct perf_frame frame;

        if (memchr(line.data, 0, line.size))
            return false;
        if (is_comment(line) || !line.size)
            continue;
        seen++;
        if (is_surely_frame(line) || (follows_heading && isblank(line.data[0]) &&
                                      parse_perf_frame(line, &frame) && *frame.module))
            return true;
        follows_heading = parse_perf_heading(line, &heading);
        /* Folded stacks end in a count, and join their frames with semicolons. */
        if (follows_heading && !strchr(heading.thread, ';') &&
            ((heading.time_ns >= 0 && heading.tid >= 0 && *heading.event) ||
             (parse_perf_frame(heading.rest, &frame) && !isdigit(line.data[line.size - 1]))))
            return true;
    }
    return false;
}

static bool is_program(const char *path)
{
    const char *name = base_name(path);

    return *path == '/' && !strstr(name, ".so") && !strstr(name, ".ko") &&
           !starts_with(name, "vmlinu") && !is_anonymous_path(path);
}

/* perf does not say where a module was loaded, nor which build it was, so its names stand. */
static uint32_t add_module(struct profile *profile, const struct perf_frame *frame)
{
    if (!*frame->module)
        return NO_ID;

    uint32_t id = profile_add_mapping(
        profile, &(struct mapping){.path = frame->module,
                                   .is_main = is_program(frame->module),
                                   .is_generated = is_anonymous_path(frame->module),
                                   .process = NO_ID,
                                   .status = SYMBOLS_FOUND});
    if (!*frame->symbol) {
        profile->mappings.items[id].status = SYMBOLS_STRIPPED;
        profile->mappings.items[id].remedy =
            intern("perf could not name them: give it the symbols, and run perf script again.");
    }
    return id;
}

/* Of a physical frame, and of those inlined into it, which come first. */
static uint32_t add_location(struct perf_reader *reader, const struct line_frame *frames,
                             size_t count)
{
    const struct perf_frame *physical = &frames[count - 1].frame;

    reader->lines.count = 0;
    for (const struct line_frame *own = frames; own < frames + count; own++) {
        /* With the file, a function whose lines lie in several would fall apart. */
        struct function function = {
            .name = own->frame.symbol, .system_name = own->frame.symbol, .file = intern("")};

        if (*function.name || *physical->module)
            ARRAY_PUSH(reader->lines,
                       (struct line){profile_add_function(reader->profile, &function), own->line,
                                     own->file});
    }
    return profile_add_location(reader->profile, add_module(reader->profile, physical),
                                physical->address, reader->lines.items, reader->lines.count);
}

static uint32_t location_of(struct perf_reader *reader, const struct line_frame *frames,
                            size_t count)
{
    if (count > 1 || frames->known == NO_ID)
        return add_location(reader, frames, count);

    uint32_t *location = &reader->known_frames.items[frames->known].location;
    if (*location == NO_ID)
        *location = add_location(reader, frames, count);
    return *location;
}

static uint32_t add_stack(struct perf_reader *reader)
{
    const struct line_frame *frames = reader->frames.items;

    reader->stack.count = 0;
    for (size_t start = 0, end = 1; start < reader->frames.count; start = end++) {
        while (end < reader->frames.count && end - start < MAX_INLINE_DEPTH &&
               frames[end - 1].frame.is_inlined &&
               frames[end].frame.address == frames[start].frame.address)
            end++;
        ARRAY_PUSH(reader->stack, location_of(reader, &frames[start], end - start));
    }
    return profile_add_stack(reader->profile, reader->stack.items, reader->stack.count);
}

static uint32_t add_labels(struct perf_reader *reader)
{
    const struct perf_heading *heading = &reader->heading;
    const struct line_frame *leaf = reader->frames.count ? reader->frames.items : NULL;
    bool is_kernel =
        leaf && (leaf->frame.address >= KERNEL_START || starts_with(leaf->frame.module, "[kernel"));
    const struct {
        const char *key, *text;
        int64_t number;
    } fields[] = {
        {LABEL_PID, "", heading->pid},
        {LABEL_TID, "", heading->tid},
        {LABEL_THREAD, heading->thread, 0},
        {EVENT_LABEL, heading->event, 0},
        {LABEL_MODE,
         !leaf       ? ""
         : is_kernel ? MODE_KERNEL
                     : MODE_USER,
         0},
    };
    struct label labels[COUNT_OF(fields)];
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*fields[i].text || fields[i].number > 0)
            labels[count++] = (struct label){intern(fields[i].key), intern(fields[i].text),
                                             intern(""), fields[i].number};
    return profile_add_labels(reader->profile, labels, count);
}

static void skip_line(struct perf_reader *reader, size_t number)
{
    if (!reader->skipped++)
        reader->first_skipped = number;
}

static void add_frame(struct perf_reader *reader, struct perf_frame frame, uint32_t known)
{
    ARRAY_PUSH(reader->frames, (struct line_frame){frame, NULL, 0, known, NO_ID});
}

static bool end_sample(struct perf_reader *reader, struct error *error)
{
    const struct perf_heading *heading = &reader->heading;
    bool is_sample = reader->state == IN_SAMPLE, ok = true;

    if (reader->state == PERHAPS_SAMPLE)
        skip_line(reader, reader->heading_number);
    if (is_sample && !starts_with(heading->event, "PERF_RECORD_")) {
        struct sample sample = {add_stack(reader), add_labels(reader), false};

        ok = perf_events_add(&reader->events, heading, sample, error);
        if (heading->time_ns >= 0) {
            reader->first_ns = MIN(reader->first_ns, heading->time_ns);
            reader->last_ns = MAX(reader->last_ns, heading->time_ns);
        }
    }
    reader->state = NO_SAMPLE;
    reader->frames.count = 0;
    return ok;
}

static void begin_sample(struct perf_reader *reader, const struct perf_heading *heading,
                         bool is_sure)
{
    struct perf_frame frame;

    reader->heading = *heading;
    reader->heading_number = reader->line_number;
    reader->state = is_sure ? IN_SAMPLE : PERHAPS_SAMPLE;
    if (parse_perf_frame(heading->rest, &frame) && (*frame.symbol || *frame.module))
        add_frame(reader, frame, NO_ID);
}

static bool take_frame(struct perf_reader *reader, struct bytes line)
{
    uint32_t id = key_table_find(&reader->frame_lines, line.data, line.size);
    struct perf_frame frame;

    if (id >= reader->known_frames.count) {
        if (!parse_perf_frame(line, &frame))
            return false;
        id = key_table_add(&reader->frame_lines, line.data, line.size, NULL);
        ARRAY_PUSH(reader->known_frames, (struct line_frame){frame, NULL, 0, id, NO_ID});
    }
    if (reader->state == NO_SAMPLE)
        parse_perf_heading((struct bytes){line.data, 0}, &reader->heading);
    /* What followed the heading was an address of data, or a tracepoint's field. */
    if (reader->heading.rest.size)
        reader->frames.count = reader->heading.rest.size = 0;
    reader->state = IN_SAMPLE;
    add_frame(reader, reader->known_frames.items[id].frame, id);
    return true;
}

static bool take_source(struct perf_reader *reader, struct bytes line)
{
    struct perf_source source;

    if (!reader->frames.count || !parse_perf_source(line, &source))
        return false;

    struct line_frame *last = &reader->frames.items[reader->frames.count - 1];
    last->frame.is_inlined |= source.is_inlined;
    last->file = source.file;
    last->line = source.line;
    last->known = NO_ID;
    return true;
}

static bool read_line(struct perf_reader *reader, struct bytes line, struct error *error)
{
    struct perf_heading heading;

    if (begins_with(line, "\t") && take_frame(reader, line))
        return check_depth(reader->frames.count, error);
    if (!without_blanks(line).size || is_comment(line))
        return end_sample(reader, error);

    bool is_sure = parse_perf_heading(line, &heading);
    if (!is_sure && take_source(reader, line))
        return true;
    /* An editor or a web page may have turned the tab into blanks. */
    if (!is_sure && reader->state != NO_SAMPLE && isblank(line.data[0]) && take_frame(reader, line))
        return check_depth(reader->frames.count, error);
    if (!end_sample(reader, error))
        return false;
    begin_sample(reader, &heading, is_sure);
    return true;
}

static void describe_skipped_lines(const struct perf_reader *reader)
{
    if (reader->skipped)
        profile_add_comment(
            reader->profile,
            intern_format("Skipped %zu line%s that perf script does not print for a "
                          "sample, from line %zu on.",
                          reader->skipped, reader->skipped == 1 ? "" : "s", reader->first_skipped));
}

bool read_perf_script(struct profile *profile, struct bytes input, struct error *error)
{
    struct perf_reader reader = {.profile = profile, .first_ns = INT64_MAX};
    bool ok = true;

    for (input = without_byte_order_mark(input); ok && input.size;) {
        struct bytes line = take_whole_line(&input);

        reader.line_number++;
        ok = (memchr(line.data, 0, line.size) ? fail(error, "perf script's text has a NUL byte")
                                              : read_line(&reader, line, error)) ||
             fail(error, "line %zu: %s", reader.line_number, error->text);
    }
    ok = ok && end_sample(&reader, error) && perf_events_finish(&reader.events, profile, error);
    describe_skipped_lines(&reader);
    profile->duration_ns = MAX(reader.last_ns - reader.first_ns, 0);

    perf_events_release(&reader.events);
    key_table_release(&reader.frame_lines);
    free(reader.known_frames.items);
    free(reader.frames.items);
    free(reader.lines.items);
    free(reader.stack.items);
    return ok;
}
