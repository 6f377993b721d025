/* Interned strings, and small string helpers. */
#ifndef SYMPROF_UTIL_TEXT_H
#define SYMPROF_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* The one lasting copy of a string: equal strings give equal pointers. NULL counts as "". */
const char *intern(const char *text) __attribute__((returns_nonnull));
const char *intern_bytes(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* Frees `text`. */
const char *intern_owned(char *text) __attribute__((returns_nonnull));
#define intern_format(...) intern_owned(xasprintf(__VA_ARGS__))

/* About how much memory they take. */
size_t interned_bytes(void);
/* Ends the life of every interned string. */
void intern_release_all(void);

/* Inline, since parsers of names ask at every character and the answer is nearly always no. */
static inline bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix) {
        text++;
        prefix++;
    }
    return !*prefix;
}

bool ends_with(const char *text, const char *suffix);

/* What follows the last slash. */
const char *base_name(const char *path);
/* What precedes it, or ".". Interned. */
const char *directory_name(const char *path);

/* Steps through a colon-separated list, which may be NULL. Interned; NULL after the last. */
const char *next_folder(const char **list);

#endif
