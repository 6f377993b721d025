/* The regular expression of a view such as --list=RE. */
#ifndef SYMPROF_VIEWS_TEXT_VIEW_PATTERN_H
#define SYMPROF_VIEWS_TEXT_VIEW_PATTERN_H

#include "util/pattern.h"

void complain_of_no_match(const char *flag, const char *text);

#endif
