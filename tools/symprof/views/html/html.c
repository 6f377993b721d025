/* --html: the page's template, with its style, the profile and its script put in. */
#include <string.h>

#include "views/assets.h"
#include "views/html/page_data.h"
#include "views/palette.h"
#include "views/views.h"

/* Writes the template up to a marker, and returns what follows it. */
static const char *copy_up_to(FILE *out, const char *template, const char *marker)
{
    const char *found = strstr(template, marker);

    fwrite(template, 1, (size_t)(found - template), out);
    return found + strlen(marker);
}

int view_html(const struct report *report, const struct view_options *options, FILE *out)
{
    const char *rest = copy_up_to(out, page_template, "<!-- symprof:style -->");

    fputs("<style>\n", out);
    put_style_sheet(out, page_style);
    fputs("</style>", out);
    rest = copy_up_to(out, rest, "<!-- symprof:profile -->");
    fputs("<script id=\"profile\" type=\"application/json\">", out);
    write_page_data(report, options, out);
    fputs("</script>", out);
    rest = copy_up_to(out, rest, "<!-- symprof:script -->");
    fprintf(out, "<script type=\"module\">\n%s</script>%s", page_script, rest);
    return STATUS_OK;
}
