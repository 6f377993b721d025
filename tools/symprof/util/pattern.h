/* The regular expressions that users give: POSIX extended, unanchored. */
#ifndef SYMPROF_UTIL_PATTERN_H
#define SYMPROF_UTIL_PATTERN_H

#include <regex.h>
#include <stddef.h>

#include "util/error.h"

/* Also takes the \d and leading (?i) of pprof's dialect, and also matches its own text, so that a
 * name such as "app+0x10" or "operator[]" can be pasted from a report. `flag` names the option in
 * the message. The caller passes a compiled pattern to regfree. */
bool pattern_compile(regex_t *pattern, const char *flag, const char *text, struct error *error);

/* For one that a profile brings, which must match a whole name. Fails if it could be slow. */
bool pattern_compile_stored(regex_t *pattern, const char *text);

static inline bool pattern_matches(const regex_t *pattern, const char *text)
{
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

#endif
