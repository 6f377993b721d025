#include "views/views.h"

int view_text(const struct report *report, FILE *out)
{
    fprintf(out, "%zu nodes\n", report->nodes.count);
    return STATUS_OK;
}
