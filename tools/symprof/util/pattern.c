#include "util/pattern.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* Rewrites the parts of RE2's syntax that POSIX would silently take for something else. */
static char *to_posix(const char *text)
{
    char *result = xcalloc(strlen(text) + 1, 5), *end = result;
    bool in_class = false;

    while (*text) {
        if (starts_with(text, "\\d")) {
            end = stpcpy(end, in_class ? "0-9" : "[0-9]");
            text += 2;
        } else if (in_class && starts_with(text, "\\w")) {
            end = stpcpy(end, "0-9A-Za-z_");
            text += 2;
        } else if (!in_class && starts_with(text, "(?:")) {
            *end++ = '(';
            text += 3;
        } else {
            if (*text == '\\' && text[1])
                *end++ = *text++;
            else if (*text == '[' || *text == ']')
                in_class = *text == '[';
            *end++ = *text++;
        }
    }
    return result;
}

bool pattern_compile(regex_t *pattern, const char *flag, const char *text, struct error *error)
{
    bool any_case = starts_with(text, "(?i)");
    char *posix = to_posix(any_case ? text + strlen("(?i)") : text);
    int code = regcomp(pattern, posix, REG_EXTENDED | REG_NOSUB | (any_case ? REG_ICASE : 0));
    char reason[128];

    free(posix);
    if (!code)
        return true;
    regerror(code, pattern, reason, sizeof(reason));
    return fail(error, "--%s=%s is not a regular expression: %s", flag, text, reason);
}
