/* The regular expression of a view such as --list=RE. */
#ifndef SYMPROF_VIEWS_TEXT_VIEW_PATTERN_H
#define SYMPROF_VIEWS_TEXT_VIEW_PATTERN_H

#include "util/pattern.h"

/* Compiles it, or says what is wrong with it. */
bool compile_view_pattern(regex_t *pattern, const char *flag, const char *text);
void complain_of_no_match(const char *flag, const char *text);

#endif
