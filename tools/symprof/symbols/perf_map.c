#include "symbols/perf_map.h"

#include <ctype.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void skip(struct jit_text *text, size_t size)
{
    text->bytes += size;
    text->size -= size;
}

static void skip_prefix(struct jit_text *text, const char *prefix)
{
    if (text->size >= strlen(prefix) && strncasecmp(text->bytes, prefix, strlen(prefix)) == 0)
        skip(text, strlen(prefix));
}

static void trim(struct jit_text *text)
{
    while (text->size > 0 && isspace((unsigned char)text->bytes[0]))
        skip(text, 1);
    while (text->size > 0 && isspace((unsigned char)text->bytes[text->size - 1]))
        text->size--;
}

/* strtoull would not do: the text need not end in a NUL. */
static bool take_hex(struct jit_text *line, uint64_t *value)
{
    trim(line);
    skip_prefix(line, "0x");
    size_t length = 0;
    for (*value = 0; length < line->size && isxdigit((unsigned char)line->bytes[length]);
         length++) {
        if (*value >> 60)
            return false;
        int digit = tolower((unsigned char)line->bytes[length]);
        *value = *value << 4 | (uint64_t)(digit >= 'a' ? digit - 'a' + 10 : digit - '0');
    }
    skip(line, length);
    return length > 0 && (line->size == 0 || isblank((unsigned char)line->bytes[0]));
}

static struct jit_text take_line(struct jit_text *rest)
{
    struct jit_text line = {rest->bytes, 0};
    for (char last = 0; line.size < rest->size && last != '\n' && last != '\r';)
        last = line.bytes[line.size++];
    skip(rest, line.size);
    return line;
}

bool perf_map_read(struct jit_code *code, const uint8_t *bytes, size_t size, struct error *error)
{
    struct jit_text rest = {(const char *)bytes, size};
    bool has_entry = false;
    skip_prefix(&rest, BYTE_ORDER_MARK);
    trim(&rest);
    if (rest.size == 0)
        return true;
    while (rest.size > 0) {
        struct jit_text line = take_line(&rest);
        uint64_t start, length;
        if (!take_hex(&line, &start) || !take_hex(&line, &length))
            continue;
        has_entry = true;
        trim(&line);
        if (!jit_code_add(code, start, length, (struct jit_block){.name = line}, error))
            return false;
    }
    return has_entry || fail(error, "no line of it reads START SIZE NAME");
}
