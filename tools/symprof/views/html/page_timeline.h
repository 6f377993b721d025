/* The page's tracks, as the TimelineData of script/timeline.js. */
#ifndef SYMPROF_VIEWS_HTML_PAGE_TIMELINE_H
#define SYMPROF_VIEWS_HTML_PAGE_TIMELINE_H

#include <stdio.h>

#include "analysis/report.h"

/* Writes null if the report has none. `places` gives the page's number for each of the profile's
 * samples; one that the filters left out has the number after the last. */
void write_page_timeline(const struct report *report, const uint32_t *places, FILE *out);

#endif
