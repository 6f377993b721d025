/* The regular expressions that users give: POSIX extended, unanchored, and matched within limits of
 * time and memory. */
#ifndef SYMPROF_UTIL_PATTERN_H
#define SYMPROF_UTIL_PATTERN_H

#include <stdbool.h>

struct pattern;

/* It also matches its own text, so that a name such as "app+0x10" or "operator[]" can be pasted
 * from a report. One that is wrong, or that later proves too slow, ends symprof as a mistake in the
 * option `flag`. */
struct pattern *pattern_compile(const char *flag, const char *text);

/* For one that a profile brings, which must match a whole name. It never ends symprof: it gives up,
 * and from then on matches nothing. */
struct pattern *pattern_compile_stored(const char *text);
bool pattern_has_given_up(const struct pattern *pattern);

bool pattern_matches(struct pattern *pattern, const char *text);
void pattern_free(struct pattern *pattern);

#endif
