#include "analysis/notes.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/text.h"

void add_note(struct report *report, const struct totals *totals, const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    ARRAY_PUSH(report->notes, intern_format("%s%s", totals->of_base ? "In the base: " : "", text));
}
