#include "util/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

enum { MAX_STORED_PATTERN_SIZE = 4096, MAX_STORED_PATTERN_REPEATS = 8 };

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

static bool compile(regex_t *pattern, const char *posix, bool any_case, struct error *error)
{
    int code = regcomp(pattern, posix, REG_EXTENDED | REG_NOSUB | (any_case ? REG_ICASE : 0));

    if (code)
        regerror(code, pattern, error->text, sizeof(error->text));
    return !code;
}

/* `alternative` is a POSIX expression that also matches, or NULL. */
static bool compile_with(regex_t *pattern, const char *text, const char *alternative,
                         struct error *error)
{
    bool any_case = starts_with(text, "(?i)");
    char *posix = to_posix(any_case ? text + strlen("(?i)") : text);
    bool ok = compile(pattern, alternative ? intern_format("%s|%s", alternative, posix) : posix,
                      any_case, error);

    free(posix);
    return ok;
}

static const char *quoted(const char *text)
{
    char *result = xcalloc(strlen(text) + 1, 2), *end = result;

    for (; *text; *end++ = *text++)
        if (strchr("\\^$.[|()*+?{", *text))
            *end++ = '\\';
    return intern_owned(result);
}

/* A mistyped expression nearly always leaves a bracket open, or begins like a shell's pattern. */
static bool may_be_a_name(const char *text)
{
    int open = 0;

    for (const char *c = text; *c; c++)
        open += !!strchr("([{", *c) - !!strchr(")]}", *c);
    return !open && *text != '*' && !strchr(text, '\\');
}

bool pattern_compile(regex_t *pattern, const char *flag, const char *text, struct error *error)
{
    return compile_with(pattern, text, quoted(text), error) ||
           (may_be_a_name(text) && compile(pattern, quoted(text), false, error)) ||
           fail(error, "--%s=%s is not a regular expression: %s", flag, text, error->text);
}

/* Counted and nested repeats, and back-references, can take regcomp or regexec for ever. */
static bool is_tame(const char *pattern)
{
    size_t repeats = 0;

    for (const char *c = pattern; *c; c++) {
        if (*c == '{' || (*c == '\\' && isdigit((unsigned char)c[1])))
            return false;
        repeats += *c == '+' || (c > pattern && strchr("*?", *c) && strchr(")*?", c[-1]));
    }
    return repeats <= MAX_STORED_PATTERN_REPEATS && strlen(pattern) <= MAX_STORED_PATTERN_SIZE;
}

bool pattern_compile_stored(regex_t *pattern, const char *text)
{
    struct error ignored;

    return is_tame(text) && compile_with(pattern, intern_format("^(%s)$", text), NULL, &ignored);
}
