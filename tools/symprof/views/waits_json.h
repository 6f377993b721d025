/* Waits as JSON, for --json and for the page. docs/waits.md describes the fields. */
#ifndef SYMPROF_VIEWS_WAITS_JSON_H
#define SYMPROF_VIEWS_WAITS_JSON_H

#include <stdio.h>

#include "analysis/wait_split.h"

/* Writes one object. The report must pass can_find_waits. */
void put_waits_json(const struct report *report, FILE *out);

#endif
