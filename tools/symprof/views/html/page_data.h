/* A report as the JSON that the page reads. PageData in script/profile.js describes it. */
#ifndef SYMPROF_VIEWS_HTML_PAGE_DATA_H
#define SYMPROF_VIEWS_HTML_PAGE_DATA_H

#include <stdio.h>

#include "analysis/report.h"
#include "views/options.h"

void write_page_data(const struct report *report, const struct view_options *options, FILE *out);

#endif
