#include "views/flame/markup.h"

#include <string.h>

#include "util/printable.h"

void put_xml(FILE *out, const char *text, size_t limit)
{
    for (text = printable_within(text, limit); *text; text++) {
        if (strchr("<>&\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

void put_line(FILE *out, const char *attributes, double x, int row, const char *text, size_t limit)
{
    fprintf(out, "<text %s x=\"%.1f\" y=\"%d\">", attributes, x, row * ROW_HEIGHT + BASELINE);
    put_xml(out, text, limit);
    fputs("</text>\n", out);
}
