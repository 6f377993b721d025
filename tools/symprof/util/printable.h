/* Untrusted text, escaped for tables and for other formats. */
#ifndef SYMPROF_UTIL_PRINTABLE_H
#define SYMPROF_UTIL_PRINTABLE_H

#include <stdbool.h>
#include <stdio.h>

/* What put_text writes, as an interned string, for a format that has further escaping to do. */
const char *printable(const char *text);

/* Of a byte of UTF-8. */
static inline bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* How many characters printable(text) has. */
size_t printable_length(const char *text);

/* At most `limit` characters of printable(text), the last an ellipsis if there are more. */
const char *printable_within(const char *text, size_t limit);

/* Writes printable(text) as a JSON string, with its quotes. It is safe inside <script> too. */
void put_json_string(FILE *out, const char *text);

#endif
