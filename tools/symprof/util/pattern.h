/* The regular expressions that users give: POSIX extended, unanchored. */
#ifndef SYMPROF_UTIL_PATTERN_H
#define SYMPROF_UTIL_PATTERN_H

#include <regex.h>
#include <stddef.h>

#include "util/error.h"

/* Also takes the \d and leading (?i) of pprof's dialect. `flag` names the option in the message.
 * The caller passes a compiled pattern to regfree. */
bool pattern_compile(regex_t *pattern, const char *flag, const char *text, struct error *error);

static inline bool pattern_matches(const regex_t *pattern, const char *text)
{
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

#endif
