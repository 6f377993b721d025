/* How --callers and --leaks name a line of code. */
#ifndef SYMPROF_VIEWS_TEXT_CALLER_PLACE_H
#define SYMPROF_VIEWS_TEXT_CALLER_PLACE_H

#include <stdio.h>

#include "analysis/caller_tree.h"

/* The function, with its file and line or else its module. */
void print_caller_place(const struct caller *caller, FILE *out);

#endif
