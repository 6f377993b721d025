#include "input/perf_lines.h"

#include <ctype.h>

#include "util/text.h"

#define INLINED " (inlined)"

enum {
    MAX_DIGITS = 18,
    ADDRESS_DIGITS = 16,
    PERIOD_WIDTH = 10,     /* a thread's id is padded to less */
    LONGEST_HEADING = 120, /* up to its event */
};

static struct bytes part(struct bytes text, size_t start, size_t end)
{
    return (struct bytes){text.data + start, end - start};
}

static const char *interned(struct bytes text)
{
    return intern_bytes(text.data, text.size);
}

static bool drop_suffix(struct bytes *text, const char *suffix)
{
    size_t size = strlen(suffix);
    bool found = text->size >= size && memcmp(text->data + text->size - size, suffix, size) == 0;

    text->size -= found ? size : 0;
    return found;
}

/* Splits at the last `sign`, and leaves what precedes it in `text`. */
static bool split_at_last(struct bytes *text, char sign, struct bytes *after)
{
    const uint8_t *at = memrchr(text->data, sign, text->size);

    if (!at)
        return false;
    *after = part(*text, (size_t)(at - text->data) + 1, text->size);
    text->size = (size_t)(at - text->data);
    return true;
}

static struct bytes take_word(struct bytes *text)
{
    size_t start = 0, end;

    while (start < text->size && isblank(text->data[start]))
        start++;
    for (end = start; end < text->size && !isblank(text->data[end]);)
        end++;

    struct bytes word = part(*text, start, end);
    *text = part(*text, end, text->size);
    return word;
}

static struct bytes take_last_word(struct bytes *text)
{
    size_t start = text->size;

    while (start && !isblank(text->data[start - 1]))
        start--;

    struct bytes word = part(*text, start, text->size);
    while (start && isblank(text->data[start - 1]))
        start--;
    text->size = start;
    return word;
}

/* -1 for anything else. */
static int64_t decimal(struct bytes word)
{
    int64_t number = 0;

    if (!word.size || word.size > MAX_DIGITS)
        return -1;
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit(word.data[i]))
            return -1;
        number = number * 10 + (word.data[i] - '0');
    }
    return number;
}

static bool hexadecimal(struct bytes word, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (!isxdigit(word.data[i]))
            return false;
        *number = *number << 4 | (uint64_t)((word.data[i] & 15) + (isdigit(word.data[i]) ? 0 : 9));
    }
    return word.size && word.size <= ADDRESS_DIGITS;
}

/* SECONDS.FRACTION: in nanoseconds, or -1. */
static int64_t time_of(struct bytes word)
{
    const int64_t second = 1000000000;
    struct bytes fraction;

    if (!drop_suffix(&word, ":") || !split_at_last(&word, '.', &fraction) || fraction.size > 9)
        return -1;

    int64_t seconds = decimal(word), rest = decimal(fraction);
    if (seconds < 0 || rest < 0 || seconds >= INT64_MAX / 2 / second)
        return -1;
    for (size_t digits = fraction.size; digits < 9; digits++)
        rest *= 10;
    return seconds * second + rest;
}

static bool is_event(struct bytes word)
{
    return word.size > 1 && word.data[word.size - 1] == ':' && time_of(word) < 0;
}

/* perf prints -1 for an id that it does not know. */
static bool read_id(struct bytes word, int64_t *id)
{
    *id = decimal(word);
    return *id >= 0 || (word.size == 2 && begins_with(word, "-1"));
}

static bool read_ids(struct bytes word, struct perf_heading *heading)
{
    struct bytes tid;
    int64_t ids[2] = {-1, -1};

    if (split_at_last(&word, '/', &tid) ? !read_id(word, &ids[0]) || !read_id(tid, &ids[1])
                                        : !read_id(word, &ids[1]))
        return false;
    heading->pid = ids[0];
    heading->tid = ids[1];
    return true;
}

/* [CPU], the letters of -F +misc, and the date and time of -F +tod. */
static bool follows_ids(struct bytes word)
{
    size_t letters = 0, others = 0;

    for (size_t i = 0; i < word.size; i++) {
        letters += word.data[i] && strchr("KUHGgMESp", word.data[i]);
        others += isdigit(word.data[i]) || (word.data[i] && strchr("[]-:.", word.data[i]));
    }
    return word.size && (letters == word.size || others == word.size);
}

/* From the right, since a thread's name may hold blanks and digits. */
static void read_thread(struct bytes text, struct perf_heading *heading)
{
    text = without_blanks(text);
    for (struct bytes left = text; left.size;) {
        struct bytes word = take_last_word(&left);

        if (read_ids(word, heading))
            text = left;
        else if (follows_ids(word))
            continue;
        break;
    }
    heading->thread = interned(text);
}

/* Without a time in between, only its width tells a period from an id. */
static void read_thread_and_period(struct bytes text, struct perf_heading *heading)
{
    while (text.size && isblank(text.data[text.size - 1]))
        text.size--;

    struct bytes left = text;
    int64_t number = decimal(take_last_word(&left));
    if (number >= 0 && text.size - left.size >= PERIOD_WIDTH + (left.size > 0)) {
        heading->period = number;
        text = left;
    }
    read_thread(text, heading);
}

static void read_period_and_event(struct bytes text, struct perf_heading *heading)
{
    struct bytes rest = text, word = take_word(&rest);

    /* An address is padded to more. */
    if (decimal(word) >= 0 && text.size - rest.size <= ADDRESS_DIGITS) {
        heading->period = decimal(word);
        text = rest;
        word = take_word(&rest);
    }
    if (is_event(word) || begins_with(word, "PERF_RECORD_")) {
        drop_suffix(&word, ":");
        heading->event = interned(word);
        text = rest;
    }
    heading->rest = without_blanks(text);
}

/* Finds the first word that `fits`, and what lies on either side of it. */
static struct bytes find_word(struct bytes line, bool (*fits)(struct bytes), struct bytes *before,
                              struct bytes *after)
{
    for (*after = line; after->size && line.size - after->size < LONGEST_HEADING;) {
        struct bytes word = take_word(after);

        *before = part(line, 0, (size_t)(word.data - line.data));
        if (fits(word))
            return word;
    }
    return part(line, 0, 0);
}

static bool is_time(struct bytes word)
{
    return time_of(word) >= 0;
}

/* With neither a time nor an event, a frame is told by its address, which is padded. */
static bool read_before_address(struct bytes line, struct perf_heading *heading)
{
    for (struct bytes rest = line; rest.size && line.size - rest.size < LONGEST_HEADING;) {
        size_t start = line.size - rest.size;
        uint64_t unused;

        if (!hexadecimal(take_word(&rest), &unused) || !start ||
            line.size - rest.size - start <= ADDRESS_DIGITS)
            continue;
        read_thread_and_period(part(line, 0, start), heading);
        heading->rest = part(line, start, line.size);
        return true;
    }
    read_thread_and_period(line, heading);
    return false;
}

bool parse_perf_heading(struct bytes line, struct perf_heading *heading)
{
    const struct perf_heading blank = {intern(""), intern(""), -1, -1, -1, -1, part(line, 0, 0)};
    struct bytes before, after, word = find_word(line, is_time, &before, &after);

    *heading = blank;
    if (word.size) {
        heading->time_ns = time_of(word);
        read_thread(before, heading);
        read_period_and_event(after, heading);
        return true;
    }
    /* A thread's name may end in a colon too, but no number precedes that. */
    for (after = line; (word = find_word(after, is_event, &before, &after)).size;) {
        *heading = blank;
        read_thread_and_period(part(line, 0, (size_t)(word.data - line.data)), heading);
        if (heading->tid >= 0 || heading->period >= 0) {
            heading->event = interned(part(word, 0, word.size - 1));
            heading->rest = without_blanks(after);
            return true;
        }
        if (line.size - after.size >= LONGEST_HEADING)
            break;
    }
    *heading = blank;
    return read_before_address(line, heading);
}

static void drop_offset(struct bytes *text)
{
    struct bytes name = *text, offset;
    uint64_t unused;

    if (split_at_last(&name, '+', &offset) && begins_with(offset, "0x") &&
        hexadecimal(part(offset, 2, offset.size), &unused))
        *text = name;
}

/* Both a symbol and a path may hold blanks and brackets. */
static struct bytes take_module(struct bytes *text)
{
    struct bytes line = *text;
    size_t start = 0;

    if (!drop_suffix(&line, ")"))
        return part(line, 0, 0);
    for (size_t i = line.size; i-- > 1;) {
        if (line.data[i - 1] != '(' || (i > 1 && line.data[i - 2] != ' '))
            continue;
        if (line.data[i] == '/' || line.data[i] == '[') {
            start = i;
            break;
        }
        if (!start && !memchr(line.data + i, ' ', line.size - i))
            start = i;
    }
    if (start)
        *text = without_blanks(part(line, 0, start - 1));
    return part(line, start, start ? line.size : 0);
}

static const char *known(struct bytes name)
{
    drop_offset(&name);
    return begins_with(name, "[unknown]") ? intern("") : interned(name);
}

bool parse_perf_frame(struct bytes line, struct perf_frame *frame)
{
    line = without_blanks(line);
    if (!hexadecimal(take_word(&line), &frame->address))
        return false;
    frame->is_inlined = drop_suffix(&line, INLINED);
    line = without_blanks(line);
    frame->module = known(take_module(&line));
    frame->symbol = known(line);
    return true;
}

bool parse_perf_source(struct bytes line, struct perf_source *source)
{
    struct bytes number;

    if (!begins_with(line, "  ") || begins_with(line, "   "))
        return false;
    line = without_blanks(line);
    *source = (struct perf_source){intern(""), 0, drop_suffix(&line, INLINED)};
    /* MODULE[OFFSET] stands for no line. */
    if (drop_suffix(&line, "]"))
        return true;
    if (!split_at_last(&line, ':', &number) || decimal(number) < 0)
        return false;
    if (line.size && !begins_with(line, "??"))
        *source = (struct perf_source){interned(line), decimal(number), source->is_inlined};
    return true;
}
