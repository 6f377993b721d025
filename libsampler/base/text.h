/* Builds short strings without stdio, which is not async-signal-safe. */
#ifndef SAMPLER_BASE_TEXT_H
#define SAMPLER_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `data` always ends in NUL; what does not fit is dropped, and sets `cut`. */
struct text {
    char *data;
    size_t capacity;
    size_t length;
    bool cut;
};

static inline size_t text_length(const char *string)
{
    const volatile char *end = string; /* or the compiler would call strlen */

    while (*end)
        end++;
    return (size_t)(end - string);
}

static inline bool text_starts_with(const char *string, const char *prefix)
{
    while (*prefix && *string == *prefix)
        string++, prefix++;
    return !*prefix;
}

static inline bool text_equals(const char *a, const char *b)
{
    return text_starts_with(a, b) && text_starts_with(b, a);
}

/* NULL if the character is not there. */
static inline const char *text_find_last(const char *string, char wanted)
{
    const char *last = NULL;

    for (; *string; string++)
        last = *string == wanted ? string : last;
    return last;
}

static inline const char *text_file_name(const char *path)
{
    const char *slash = text_find_last(path, '/');

    return slash ? slash + 1 : path;
}

static inline struct text text_in(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .capacity = capacity};
}

static inline void text_add(struct text *text, const char *string)
{
    for (; *string && text->length + 1 < text->capacity; string++)
        text->data[text->length++] = *string;
    text->data[text->length] = '\0';
    text->cut |= *string != '\0';
}

/* A text that begins as a copy of `string`. */
static inline struct text text_copy(char *buffer, size_t capacity, const char *string)
{
    struct text text = text_in(buffer, capacity);

    text_add(&text, string);
    return text;
}

static inline void text_add_number(struct text *text, uint64_t value, unsigned base)
{
    char digits[24];
    char *first = &digits[sizeof digits - 1];

    *first = '\0';
    do {
        *--first = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    text_add(text, first);
}

/* Two hexadecimal digits for each byte, and a NUL. */
static inline void text_of_bytes(char *digits, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < 2 * size; i++)
        digits[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    digits[2 * size] = '\0';
}

/* Reads digits in base 10 or 16 (lower case), and moves `*at` past them. */
static inline uint64_t text_take_number(const char **at, unsigned base)
{
    for (uint64_t value = 0;; ++*at) {
        if (**at >= '0' && **at <= '9')
            value = value * base + (unsigned)(**at - '0');
        else if (base == 16 && **at >= 'a' && **at <= 'f')
            value = value * base + (unsigned)(**at - 'a' + 10);
        else
            return value;
    }
}

#endif
