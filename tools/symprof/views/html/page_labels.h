/* The labels of the page's samples. */
#ifndef SYMPROF_VIEWS_HTML_PAGE_LABELS_H
#define SYMPROF_VIEWS_HTML_PAGE_LABELS_H

#include <stdio.h>

#include "analysis/report.h"

/* Writes fields of the page's data. `samples` are all the report's, in the page's order. */
void write_page_labels(const struct report *report, const struct report_sample *const *samples,
                       FILE *out);

#endif
