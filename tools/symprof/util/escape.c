#include "util/escape.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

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

size_t safe_prefix_size(const char *text)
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
