/* Folded stacks: frames from root to leaf joined by ';', then a blank and a count. */
#include "input/folded.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct folded_reader {
    struct profile *profile;
    struct key_table names; /* numbered as the locations are */
    ARRAY(uint32_t) stack;
    size_t lines, lines_with_two_counts;
};

/* Some languages' names begin with the same sign. */
static bool is_comment(struct bytes line)
{
    return line.data[0] == '#' && (!memchr(line.data, ';', line.size) || isblank(line.data[1]));
}

/* Skips blank lines and comments. Returns an empty line at the end. */
static struct bytes next_line(struct bytes *text, size_t *number)
{
    while (text->size) {
        struct bytes line = take_line(text);
        size_t mark = strlen(BYTE_ORDER_MARK);

        ++*number;
        if (line.size >= mark && memcmp(line.data, BYTE_ORDER_MARK, mark) == 0)
            line = (struct bytes){line.data + mark, line.size - mark};
        if (line.size && !is_comment(line))
            return line;
    }
    return *text;
}

/* Takes the count off the end of a line, leaving the frames. */
static bool split_count(struct bytes *line, int64_t *count)
{
    size_t start = line->size;
    char digits[32] = "", *end;

    while (start && !isblank(line->data[start - 1]))
        start--;
    if (!start || line->size - start >= sizeof(digits) || memchr(line->data, 0, line->size))
        return false;
    memcpy(digits, line->data + start, line->size - start);
    errno = 0;
    *count = strtoll(digits, &end, 10);
    while (start && isblank(line->data[start - 1]))
        start--;
    line->size = start;
    return end != digits && !errno && (!*end || strcmp(end, ".0") == 0);
}

bool is_folded(struct bytes input)
{
    size_t number = 0;
    int64_t count;
    struct bytes line = next_line(&input, &number);

    /* A first line without a good count still gets this reader's more exact message. */
    if (line.size && memchr(line.data, ';', line.size) && isdigit(line.data[line.size - 1]))
        return !memchr(line.data, 0, line.size);
    return split_count(&line, &count);
}

static uint32_t location_named(struct folded_reader *reader, const uint8_t *name, size_t size)
{
    bool added;
    uint32_t id = key_table_add(&reader->names, name, size, &added);

    if (added)
        profile_add_bare_frame(reader->profile, key_table_key(&reader->names, id, NULL));
    return id;
}

static bool add_line(struct folded_reader *reader, struct bytes line, struct error *error)
{
    int64_t count;

    if (!split_count(&line, &count))
        return fail(error, "folded stacks must end with a blank and a whole number");

    reader->lines++;
    reader->lines_with_two_counts +=
        split_count(&(struct bytes){line.data, line.size}, &(int64_t){0});
    reader->stack.count = 0;
    while (line.size) {
        const uint8_t *separator = memrchr(line.data, ';', line.size);
        const uint8_t *name = separator ? separator + 1 : line.data;
        size_t size = (size_t)(line.data + line.size - name);

        if (size)
            ARRAY_PUSH(reader->stack, location_named(reader, name, size));
        if (!check_depth(reader->stack.count, error))
            return false;
        line.size = separator ? (size_t)(separator - line.data) : 0;
    }

    struct sample sample = {
        .stack = profile_add_stack(reader->profile, reader->stack.items, reader->stack.count),
        .labels = profile_add_labels(reader->profile, NULL, 0),
    };
    return profile_add_sample(reader->profile, sample, &count, error);
}

bool read_folded(struct profile *profile, struct bytes input, struct error *error)
{
    struct folded_reader reader = {.profile = profile};
    size_t number = 0;
    bool ok = true;

    profile_add_type(profile, "samples", "count");
    for (struct bytes line; ok && (line = next_line(&input, &number)).size;)
        ok = add_line(&reader, line, error) || fail(error, "line %zu: %s", number, error->text);
    if (reader.lines > 1 && reader.lines_with_two_counts == reader.lines)
        profile_add_comment(profile, "Every line ends in two numbers, as in a differential file; "
                                     "the first is read as part of the name.");
    key_table_release(&reader.names);
    free(reader.stack.items);
    return ok;
}
