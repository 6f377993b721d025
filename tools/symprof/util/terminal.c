#include "util/terminal.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "util/alloc.h"
#include "util/text.h"

enum { PROGRESS_DELAY_MS = 500, PROGRESS_INTERVAL_MS = 100 };

/* Besides the controls: separators and overrides that reorder a line, and what XML forbids. */
static bool is_unsafe(wchar_t c)
{
    return c < 0xa0 || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
           c == 0xfffe || c == 0xffff || c > 0x10ffff;
}

/* The length of the harmless multibyte character at `text`, or 0. */
static size_t safe_character_size(const char *text)
{
    static locale_t utf8;
    mbstate_t state = {0};
    wchar_t character;

    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    size_t available = strnlen(text, 4);
    size_t size = mbrtowc(&character, text, available, &state);
    uselocale(previous);
    return size <= available && !is_unsafe(character) ? size : 0;
}

static size_t safe_prefix_size(const char *text)
{
    for (size_t size = 0, step;; size += step) {
        unsigned char byte = (unsigned char)text[size];

        step = byte >= 0x80 ? safe_character_size(text + size) : byte >= ' ' && byte != 0x7f;
        if (!step)
            return size;
    }
}

void put_text(FILE *out, const char *text)
{
    while (*text) {
        size_t size = safe_prefix_size(text);

        fwrite(text, 1, size, out);
        text += size;
        if (*text)
            fprintf(out, "\\x%02x", (unsigned char)*text++);
    }
}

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

static int64_t progress_due_ms;
static bool progress_visible;

void progress_show(const char *what, size_t done, size_t total)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (!progress_due_ms)
        progress_due_ms = now_ms + PROGRESS_DELAY_MS;
    if (now_ms < progress_due_ms)
        return;
    progress_due_ms = now_ms + PROGRESS_INTERVAL_MS;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\rsymprof: %s %zu of %zu\033[K", what, done, total);
        progress_visible = true;
    }
}

void progress_clear(void)
{
    if (progress_visible)
        fputs("\r\033[K", stderr);
    progress_visible = false;
    progress_due_ms = 0;
}
