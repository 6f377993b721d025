/* Writes untrusted text so that it stays text, and shows progress. */
#ifndef SYMPROF_UTIL_TERMINAL_H
#define SYMPROF_UTIL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Writes valid UTF-8 with no control character: those, and invalid bytes, come out as \xNN. */
void put_text(FILE *out, const char *text);

/* The same text as an interned string, for a format that has further escaping to do. */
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

/* "WHAT DONE of TOTAL" on stderr, if that is a terminal and the work has begun to take long. */
void progress_show(const char *what, size_t done, size_t total);
void progress_clear(void);

#endif
