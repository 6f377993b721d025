/* Writes untrusted text so that it stays text. Allocates nothing, so error messages can use it. */
#ifndef SYMPROF_UTIL_ESCAPE_H
#define SYMPROF_UTIL_ESCAPE_H

#include <stdio.h>

/* Writes valid UTF-8 with no control character: those, and invalid bytes, come out as \xNN. */
void put_text(FILE *out, const char *text);

/* How many bytes at the start of `text` need no escape. */
size_t safe_prefix_size(const char *text);

#endif
