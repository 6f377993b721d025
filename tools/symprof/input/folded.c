/* Folded stacks: frames from root to leaf joined by ';', then a blank and a count. */
#include "input/folded.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/numbers.h"
#include "util/text.h"
#include "util/units.h"

/* For py-spy's samples of a thread that runs no Python code. */
#define NO_FRAMES "[no frames]"

/* Fractions are kept only as far as a double holds the sum exactly, as the page needs. */
#define MAX_SUM_OF_PARTS 0x1p53
#define ROUNDING_ERROR 1e-14

enum { MAX_COUNT_LENGTH = 400 }; /* what %f makes of any double */

/* One of the two is 0. */
struct count {
    int64_t whole;
    double fractional;
};

struct folded_reader {
    struct profile *profile;
    struct key_table names; /* numbered as the locations are */
    ARRAY(uint32_t) stack;
    struct bytes input;
    int64_t parts; /* in a count of one */
    bool has_chosen_unit;
    size_t lines;
    bool has_line_with_one_count;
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
        struct bytes line = without_byte_order_mark(take_line(text));

        ++*number;
        if (line.size && !is_comment(line))
            return line;
    }
    return *text;
}

static bool parse_count(const char *text, struct count *count)
{
    char *end;

    errno = 0;
    *count = (struct count){.whole = strtoll(text, &end, 10)};
    if (end != text && (!*end || (*end == '.' && !end[1 + strspn(end + 1, "0")])))
        return !errno;
    *count = (struct count){.fractional = strtod(text, &end)};
    return end != text && !*end && !text[strspn(text, "0123456789.eE+-")] &&
           fabs(count->fractional) < 0x1p63;
}

/* Takes the count off the end of a line, leaving the frames. */
static bool split_count(struct bytes *line, struct count *count)
{
    size_t start = line->size;
    char digits[MAX_COUNT_LENGTH];

    while (start && !isblank(line->data[start - 1]))
        start--;
    if (line->size - start >= sizeof(digits) || memchr(line->data, 0, line->size))
        return false;
    memcpy(digits, line->data + start, line->size - start);
    digits[line->size - start] = '\0';
    while (start && isblank(line->data[start - 1]))
        start--;
    line->size = start;
    return (isdigit((unsigned char)*digits) || strchr("+-.", *digits)) &&
           parse_count(digits, count);
}

static bool has_frames_and_count(struct bytes line)
{
    return split_count(&line, &(struct count){0}) && line.size;
}

bool is_folded(struct bytes input)
{
    bool is_indented = input.size && input.data[0] == ' ';
    size_t number = 0;

    for (struct bytes line; (line = next_line(&input, &number)).size;) {
        /* A first line without a good count still gets this reader's more exact message. */
        if (memchr(line.data, ';', line.size) && isdigit(line.data[line.size - 1]))
            return !memchr(line.data, 0, line.size);
        if (!split_count(&line, &(struct count){0}))
            return false;
        /* A mere column of numbers is no profile, but py-spy's line has its blank. */
        if (line.size || (is_indented && number == 1 && !without_blanks(input).size))
            return true;
    }
    return false;
}

static bool is_whole(double number)
{
    return fabs(number - round(number)) <= ROUNDING_ERROR * fabs(number);
}

static const char *unit_that_holds_all(struct bytes input)
{
    const char *needed = "count", *unit = needed;
    struct count count;
    size_t number = 0;
    double sum = 0;

    for (struct bytes line;
         (line = next_line(&input, &number)).size && split_count(&line, &count);) {
        sum += fabs((double)count.whole + count.fractional);
        while (finer_count(needed) && !is_whole(count.fractional * (double)parts_in_count(needed)))
            needed = finer_count(needed);
    }
    while (strcmp(unit, needed) != 0 &&
           sum * (double)parts_in_count(finer_count(unit)) <= MAX_SUM_OF_PARTS)
        unit = finer_count(unit);
    return unit;
}

/* Only a file with fractions is read twice. */
static bool count_in_parts(struct folded_reader *reader, struct count count, int64_t *value,
                           struct error *error)
{
    if (count.fractional != 0 && !reader->has_chosen_unit) {
        const char *unit = unit_that_holds_all(reader->input);

        reader->has_chosen_unit = true;
        reader->parts = parts_in_count(unit);
        if (!profile_refine_type(reader->profile, 0, unit, error))
            return false;
    }
    *value = count.fractional != 0 ? saturating_round(count.fractional * (double)reader->parts)
                                   : count.whole * reader->parts;
    return true;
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
    struct count count;
    int64_t value;

    if (!split_count(&line, &count))
        return fail(error, "folded stacks must end with a blank and a number such as 12 or 1.5");
    if (!count_in_parts(reader, count, &value, error))
        return false;
    if (!line.size)
        line = (struct bytes){(const uint8_t *)NO_FRAMES, strlen(NO_FRAMES)};

    reader->lines++;
    reader->has_line_with_one_count =
        reader->has_line_with_one_count || !has_frames_and_count(line);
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
    return profile_add_sample(reader->profile, sample, &value, error);
}

bool read_folded(struct profile *profile, struct bytes input, struct error *error)
{
    struct folded_reader reader = {.profile = profile, .input = input, .parts = 1};
    size_t number = 0;
    bool ok = true;

    profile_add_type(profile, "samples", "count");
    for (struct bytes line; ok && (line = next_line(&input, &number)).size;)
        ok = add_line(&reader, line, error) || fail(error, "line %zu: %s", number, error->text);
    if (reader.lines > 1 && !reader.has_line_with_one_count)
        profile_add_comment(profile, "Every line ends in two numbers, as in a differential file; "
                                     "the first is read as part of the name.");
    key_table_release(&reader.names);
    free(reader.stack.items);
    return ok;
}
