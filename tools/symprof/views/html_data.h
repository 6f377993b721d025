/* A report as the JSON that the page reads. PageData in page/script/profile.js describes it. */
#ifndef SYMPROF_VIEWS_HTML_DATA_H
#define SYMPROF_VIEWS_HTML_DATA_H

#include <stdio.h>

#include "analysis/report.h"

void write_page_data(const struct report *report, FILE *out);

#endif
