#include "views/text/caller_place.h"

#include <inttypes.h>
#include <string.h>

#include "util/escape.h"
#include "util/printable.h"
#include "util/text.h"

/* As in "[libz.so]", "libz.so+0x40" and, to set it apart from a namesake, "deflate (libz.so)". */
static bool names_its_module(const struct caller *caller)
{
    const char *module = base_name(caller->module), *added = strstr(caller->name, " (");

    return caller->name[0] == '[' || (added && module[0] == '[') || strstr(caller->name, "+0x") ||
           (added && ends_with(added, ")") && strstr(added, module));
}

void print_caller_place(const struct caller *caller, FILE *out)
{
    put_text(out, caller->name);
    if (*caller->file && caller->line > 0)
        fprintf(out, " %s:%" PRId64, printable(caller->file), caller->line);
    else if (caller->is_unmatched)
        fputs(" (removed or unmatched lines)", out);
    else if (*caller->module && !names_its_module(caller))
        fprintf(out, " (%s)", printable(base_name(caller->module)));
}
