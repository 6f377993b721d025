/* PCRE2's usual matcher is quick, but it backtracks, and on a pattern such as (a|aa)*b without end.
 * Such a pattern moves on to the other matcher, which reads a name once. */
#include "util/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/pattern_syntax.h"
#include "util/text.h"

enum {
    QUICK_STEPS = 10000,
    THOROUGH_STEPS = 10000000,
    HEAP_KIB = 64 << 10,
    WORKSPACE_SIZE = 1 << 16,
    BYTES_BETWEEN_CHECKS = 16,
    LONGEST_SHOWN = 200,
};

/* What the thorough matcher may take, in all. The quick one gets a share of that. */
#define BASE_SECONDS 2.0
#define SECONDS_PER_BYTE 5e-6
#define QUICK_SHARE 0.05

/* Tries every start in one match, so that the limits hold for all of them together. */
#define ANY_START "^(?:.(?C))*?"

struct pattern {
    const char *flag; /* NULL if a profile brought it */
    const char *text;
    struct translated_pattern translated;
    pcre2_code *code; /* NULL if only `text` itself matches */
    pcre2_match_data *match;
    pcre2_match_context *context;
    int *workspace; /* NULL while the quick matcher does */
    bool has_given_up;
    double seconds_left, deadline;
    unsigned callouts;
};

static void give_up(struct pattern *pattern, const char *verdict, const char *reason)
{
    if (pattern->flag)
        die_usage("--%s=%.*s%s %s: %s", pattern->flag, LONGEST_SHOWN, pattern->text,
                  strlen(pattern->text) > LONGEST_SHOWN ? "..." : "", verdict, reason);
    pattern->has_given_up = true;
}

/* A mistyped expression nearly always leaves a bracket open, or begins like a shell's pattern. */
static bool may_be_a_name(const char *text)
{
    int open = 0;

    for (const char *c = text; *c; c++)
        open += !!strchr("([{", *c) - !!strchr(")]}", *c);
    return !open && *text != '*' && !strchr(text, '\\');
}

static void refuse_syntax(struct pattern *pattern, const char *reason)
{
    if (!pattern->flag || !may_be_a_name(pattern->text))
        give_up(pattern, "is not a regular expression", reason);
}

static void compile(struct pattern *pattern)
{
    const char *text =
        intern_format("%s%s%s%s", pattern->workspace ? ANY_START : "", pattern->flag ? "" : "^",
                      pattern->translated.text, pattern->flag ? "" : "\\z");
    uint32_t options = PCRE2_DOTALL | (pattern->workspace ? PCRE2_NO_AUTO_POSSESS : 0) |
                       (pattern->translated.has_back_references ? 0 : PCRE2_NO_AUTO_CAPTURE);
    char reason[256];
    PCRE2_SIZE offset;
    int code;

    pcre2_code_free(pattern->code);
    pattern->code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (pattern->code)
        return;
    pcre2_get_error_message(code, (PCRE2_UCHAR *)reason, sizeof(reason));
    if (code == PCRE2_ERROR_PATTERN_TOO_LARGE || code == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP ||
        code == PCRE2_ERROR_PATTERN_TOO_COMPLICATED)
        give_up(pattern, "is too complex", reason);
    else
        refuse_syntax(pattern, reason);
}

static struct pattern *create(const char *flag, const char *text)
{
    struct pattern *pattern = xcalloc(1, sizeof(*pattern));
    struct error error;

    *pattern = (struct pattern){.flag = flag,
                                .text = intern(text),
                                .translated = translate_pattern(text, &error),
                                .match = pcre2_match_data_create(1, NULL),
                                .context = pcre2_match_context_create(NULL),
                                .seconds_left = BASE_SECONDS};
    if (!pattern->match || !pattern->context)
        die("out of memory");
    pcre2_set_match_limit(pattern->context, QUICK_STEPS);
    pcre2_set_heap_limit(pattern->context, HEAP_KIB);
    if (pattern->translated.text)
        compile(pattern);
    else if (pattern->translated.exceeds_limit)
        give_up(pattern, "is too complex", error.text);
    else
        refuse_syntax(pattern, error.text);
    return pattern;
}

struct pattern *pattern_compile(const char *flag, const char *text)
{
    return create(flag, text);
}

struct pattern *pattern_compile_stored(const char *text)
{
    return create(NULL, text);
}

bool pattern_has_given_up(const struct pattern *pattern)
{
    return pattern->has_given_up;
}

static int check_deadline(pcre2_callout_block *block, void *data)
{
    struct pattern *pattern = data;

    (void)block;
    return ++pattern->callouts % BYTES_BETWEEN_CHECKS == 0 && cpu_seconds() > pattern->deadline
               ? PCRE2_ERROR_CALLOUT
               : 0;
}

static void become_thorough(struct pattern *pattern)
{
    pattern->workspace = xcalloc(WORKSPACE_SIZE, sizeof(int));
    pattern->seconds_left = BASE_SECONDS;
    pcre2_set_match_limit(pattern->context, THOROUGH_STEPS);
    pcre2_set_callout(pattern->context, check_deadline, pattern);
    compile(pattern);
}

/* By the clock that is cheap to read: a pause only makes it move on early. */
static int match_quickly(struct pattern *pattern, PCRE2_SPTR text, size_t size)
{
    double began = monotonic_seconds();
    int result = pcre2_match(pattern->code, text, size, 0, 0, pattern->match, pattern->context);

    pattern->seconds_left -= (monotonic_seconds() - began) / QUICK_SHARE;
    return result;
}

/* Only backtracking can match a back-reference. */
static int match_thoroughly(struct pattern *pattern, PCRE2_SPTR text, size_t size)
{
    pattern->deadline = cpu_seconds() + pattern->seconds_left;

    int result =
        pattern->translated.has_back_references
            ? pcre2_match(pattern->code, text, size, 0, 0, pattern->match, pattern->context)
            : pcre2_dfa_match(pattern->code, text, size, 0, PCRE2_DFA_SHORTEST, pattern->match,
                              pattern->context, pattern->workspace, WORKSPACE_SIZE);
    pattern->seconds_left = pattern->deadline - cpu_seconds();
    return result;
}

bool pattern_matches(struct pattern *pattern, const char *text)
{
    size_t size = strlen(text);

    if (pattern->flag && strstr(text, pattern->text))
        return true;
    pattern->seconds_left += SECONDS_PER_BYTE * (double)size;
    while (pattern->code && !pattern->has_given_up) {
        int result = pattern->workspace ? match_thoroughly(pattern, (PCRE2_SPTR)text, size)
                                        : match_quickly(pattern, (PCRE2_SPTR)text, size);

        if (result >= PCRE2_ERROR_NOMATCH && pattern->seconds_left > 0)
            return result >= 0;
        if (pattern->workspace)
            give_up(pattern, "is too complex",
                    "matching it takes too much time or memory; do without back-references, "
                    "nested repeats and large counts");
        else
            become_thorough(pattern);
    }
    return false;
}

void pattern_free(struct pattern *pattern)
{
    pcre2_code_free(pattern->code);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->context);
    free(pattern->workspace);
    free(pattern);
}
