/* Rewrites a POSIX extended regular expression, as glibc reads it, in PCRE2's syntax. */
#ifndef SYMPROF_UTIL_PATTERN_SYNTAX_H
#define SYMPROF_UTIL_PATTERN_SYNTAX_H

#include "util/error.h"

/* Stated in docs/symprof.md. */
enum { MAX_PATTERN_NESTING = 100, MAX_PATTERN_REPEAT = 32767 };

struct translated_pattern {
    const char *text; /* interned; NULL if the expression is refused */
    bool has_back_references;
    bool exceeds_limit; /* it is refused for its size, and not for its syntax */
};

/* Also takes \d, (?:...) and a leading (?i). */
struct translated_pattern translate_pattern(const char *posix, struct error *error);

#endif
