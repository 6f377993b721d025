#include "input/stack_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "util/text.h"

#define BLANKS " \t"
#define WARNING "%warn"

static bool is_remark(struct bytes line)
{
    return !line.size || begins_with(line, "#") || begins_with(line, WARNING);
}

struct bytes stack_text_heading(struct bytes input)
{
    struct bytes line = {0};

    input = without_byte_order_mark(input);
    while (input.size && is_remark(line))
        line = take_line(&input);
    return line;
}

static size_t count_addresses(struct bytes line)
{
    size_t count = 0;

    for (size_t i = 1; i < line.size; i++)
        count += line.data[i] == 'x' && line.data[i - 1] == '0';
    return count;
}

void stack_text_open(struct stack_text *text, struct profile *profile, struct bytes input)
{
    input = without_byte_order_mark(input);
    *text = (struct stack_text){.profile = profile, .rest = input};
    while (input.size && !text->has_maps) {
        const uint8_t *start = input.data;
        struct bytes whole = take_whole_line(&input), line = without_blanks(whole);

        text->has_maps =
            begins_with(line, "MAPPED_LIBRARIES:") || begins_with(line, "--- Memory map:");
        if (text->has_maps) {
            text->rest.size = (size_t)(start - text->rest.data);
        } else if (!is_remark(line)) {
            text->deepest = MAX(text->deepest, count_addresses(line));
            text->is_cut = whole.data + whole.size == input.data;
        }
    }
    legacy_text_read(&text->maps, profile, input, false);
}

static char *copy_line(struct stack_text *text, struct bytes line)
{
    ARRAY_RESERVE(text->line, line.size + 1);
    memcpy(text->line.items, line.data, line.size);
    text->line.items[line.size] = '\0';
    text->line_number++;
    return text->line.items;
}

const char *stack_text_next(struct stack_text *text)
{
    while (text->rest.size) {
        struct bytes line = take_line(&text->rest);
        const char *copy = copy_line(text, line);

        if (!is_remark(line))
            return copy;
    }
    return NULL;
}

/* Go's "# 0xADDRESS NAME+0xOFFSET FILE:LINE", or the address alone. */
static uint32_t add_named_frame(struct stack_text *text, char *remark)
{
    char *name;
    uint64_t address = strtoull(remark + 1, &name, 16);

    name += strspn(name, BLANKS);

    char *offset = strstr(name, "+0x");
    if (!offset)
        return legacy_text_location(&text->maps, text->profile, address);

    char *file = offset + strcspn(offset, BLANKS), *colon = strrchr(file, ':');
    struct line line = {.number = colon ? MAX(strtoll(colon + 1, NULL, 10), 0) : 0};

    *offset = '\0';
    if (colon)
        *colon = '\0';
    file += strspn(file, BLANKS);
    line.function = profile_add_function(
        text->profile, &(struct function){intern(name), intern(name), intern(file), 0, NULL});
    return profile_add_location(text->profile, NO_ID, address, &line, 1);
}

static bool is_named_frame(struct bytes line)
{
    return begins_with(line, "#") &&
           begins_with(without_blanks((struct bytes){line.data + 1, line.size - 1}), "0x");
}

static void read_named_frames(struct stack_text *text)
{
    struct bytes ahead = text->rest;

    for (struct bytes line; is_named_frame(line = take_line(&ahead)); text->rest = ahead) {
        ARRAY_PUSH(text->stack, add_named_frame(text, copy_line(text, line)));
        text->has_names = true;
    }
}

/* Each is a return address, the first too. */
static bool read_addresses(struct stack_text *text, const char *at, bool is_wanted, size_t *depth,
                           struct error *error)
{
    for (*depth = 0; *(at += strspn(at, BLANKS)); ++*depth) {
        char *end;

        errno = 0;
        uint64_t address = strtoull(at, &end, 16);
        if (!starts_with(at, "0x") || errno || (*end && !isblank((unsigned char)*end)))
            return fail(error, "'%.*s' is not an address such as 0x4005d0",
                        (int)MIN(strcspn(at, BLANKS), 40), at);
        if (!check_depth(*depth + 1, error))
            return false;
        if (is_wanted)
            ARRAY_PUSH(text->stack,
                       legacy_text_location(&text->maps, text->profile, address - (address > 0)));
        at = end;
    }
    return true;
}

bool stack_text_add_stack(struct stack_text *text, const char *addresses, size_t depth_limit,
                          uint32_t *stack, struct error *error)
{
    struct bytes ahead = text->rest;
    size_t depth;

    text->stack.count = 0;
    if (!read_addresses(text, addresses, !is_named_frame(take_line(&ahead)), &depth, error))
        return false;
    read_named_frames(text);
    if (depth && depth == depth_limit && depth == text->deepest)
        ARRAY_PUSH(text->stack, profile_add_bare_frame(text->profile, FRAME_TOO_DEEP));
    *stack = profile_add_stack(text->profile, text->stack.items, text->stack.count);
    return check_depth(text->stack.count, error);
}

bool stack_text_close(struct stack_text *text, bool ok, struct error *error)
{
    if (text->is_cut && !text->rest.size)
        ok = fail(error, "the file is cut short, inside line %zu", text->line_number);
    else if (!ok)
        fail(error, "line %zu: %s", text->line_number, error->text);
    if (!text->has_maps && !text->has_names && text->deepest)
        profile_add_comment(text->profile, "The file lists no modules, so it may be cut short, and "
                                           "only a program that you give can name its addresses.");
    legacy_text_release(&text->maps);
    free(text->line.items);
    free(text->stack.items);
    return ok;
}
