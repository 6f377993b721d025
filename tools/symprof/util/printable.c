#include "util/printable.h"

#include <string.h>

#include "util/alloc.h"
#include "util/escape.h"
#include "util/text.h"

const char *printable(const char *text)
{
    if (!text[safe_prefix_size(text)])
        return intern(text);

    size_t capacity = 4 * strlen(text) + 1;
    char *escaped = xcalloc(capacity, 1);
    FILE *stream = fmemopen(escaped, capacity, "w");

    if (stream) {
        put_text(stream, text);
        fclose(stream);
    }
    return intern_owned(escaped);
}

size_t printable_length(const char *text)
{
    size_t count = 0;

    for (text = printable(text); *text; text++)
        count += starts_character(*text);
    return count;
}

const char *printable_within(const char *text, size_t limit)
{
    int size = 0;

    text = printable(text);
    if (printable_length(text) <= limit)
        return text;
    while (limit && (!starts_character(text[size]) || --limit))
        size++;
    return intern_format("%.*s…", size, text);
}

void put_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const char *c = printable(text); *c; c++) {
        if (*c == '"' || *c == '\\')
            fprintf(out, "\\%c", *c);
        else if (*c == '<')
            fputs("\\u003c", out);
        else
            fputc(*c, out);
    }
    fputc('"', out);
}
