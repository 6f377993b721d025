#include "util/pattern_syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define NO_ATOM ((size_t)-1)

struct translator {
    const char *at;
    ARRAY(char) out;
    struct translated_pattern result;
    struct error *error;
};

static void insert(struct translator *translator, size_t place, const char *text)
{
    size_t length = strlen(text);

    ARRAY_RESERVE(translator->out, translator->out.count + length + 1);
    memmove(translator->out.items + place + length, translator->out.items + place,
            translator->out.count - place);
    for (size_t i = 0; text[i]; i++)
        translator->out.items[place + i] = text[i];
    translator->out.count += length;
}

static void put(struct translator *translator, const char *text)
{
    insert(translator, translator->out.count, text);
}

static void put_literal(struct translator *translator, char byte)
{
    put(translator, intern_format("\\x%02x", (unsigned char)byte));
}

static bool take(struct translator *translator, const char *text)
{
    bool found = starts_with(translator->at, text);

    translator->at += found ? strlen(text) : 0;
    return found;
}

static bool exceed(struct translator *translator, const char *what, int limit)
{
    translator->result.exceeds_limit = true;
    return fail(translator->error, "it is past the limit of %d %s", limit, what);
}

/* In brackets a backslash stands for itself, except in \d and \w. */
static void translate_bracket_item(struct translator *translator)
{
    const char *at = translator->at, *name_end = starts_with(at, "[:") ? strstr(at, ":]") : NULL;

    if (name_end) {
        translator->at = name_end + strlen(":]");
        put(translator, intern_bytes(at, (size_t)(translator->at - at)));
    } else if (at[0] == '[' && (at[1] == '.' || at[1] == '=') && at[2] && at[3] == at[1] &&
               at[4] == ']') {
        put_literal(translator, at[2]);
        translator->at += strlen("[.x.]");
    } else if (take(translator, "\\d")) {
        put(translator, "0-9");
    } else if (take(translator, "\\w")) {
        put(translator, "0-9A-Za-z_");
    } else if (take(translator, "\\\\")) {
        put(translator, "\\\\\\\\");
    } else {
        put_literal(translator, *translator->at++);
    }
}

static bool translate_brackets(struct translator *translator)
{
    put(translator, take(translator, "^") ? "[^" : "[");
    do {
        if (!*translator->at)
            return fail(translator->error, "a [ is not closed");
        translate_bracket_item(translator);
        if (translator->at[0] == '-' && translator->at[1] && translator->at[1] != ']') {
            translator->at++;
            put(translator, "-");
            translate_bracket_item(translator);
        }
    } while (!take(translator, "]"));
    put(translator, "]");
    return true;
}

static long take_count(struct translator *translator, long if_absent)
{
    char *end;

    if (!isdigit((unsigned char)*translator->at))
        return if_absent;

    long count = strtol(translator->at, &end, 10);
    translator->at = end;
    return count;
}

static bool translate_counts(struct translator *translator)
{
    bool is_empty = *translator->at == '}';
    long least = take_count(translator, 0);
    long most = take(translator, ",") ? take_count(translator, -1) : least;

    if (is_empty || !take(translator, "}") || (most >= 0 && most < least))
        return fail(translator->error, "a { does not begin a count such as {2} or {2,5}");
    if (least > MAX_PATTERN_REPEAT || most > MAX_PATTERN_REPEAT)
        return exceed(translator, "repeats", MAX_PATTERN_REPEAT);
    put(translator,
        most < 0 ? intern_format("{%ld,}", least) : intern_format("{%ld,%ld}", least, most));
    return true;
}

/* PCRE2 reads a second quantifier as lazy or possessive, so what comes before it is put in a group.
 * So is what + repeats, or the matcher that never backtracks would keep a state for each count. */
static bool translate_quantifiers(struct translator *translator, size_t atom)
{
    for (int stacked = 0; *translator->at && strchr("*+?{", *translator->at); stacked++) {
        char sign = *translator->at++;

        if (atom == NO_ATOM)
            return fail(translator->error, "a %c has nothing before it to repeat", sign);
        if (stacked >= MAX_PATTERN_NESTING)
            return exceed(translator, "levels of nesting", MAX_PATTERN_NESTING);
        if (stacked || sign == '+') {
            insert(translator, atom, "(?:");
            put(translator, ")");
        }
        if (sign != '{')
            put(translator, (char[]){sign, '\0'});
        else if (!translate_counts(translator))
            return false;
    }
    return true;
}

static bool translate_anchor(struct translator *translator)
{
    static const char *const anchors[][2] = {
        {"^", "^"},     {"$", "\\z"},          {"\\`", "^"},
        {"\\'", "\\z"}, {"\\<", "\\b(?=\\w)"}, {"\\>", "\\b(?!\\w)"},
        {"\\b", "\\b"}, {"\\B", "\\B"},
    };

    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        if (take(translator, anchors[i][0])) {
            put(translator, anchors[i][1]);
            return true;
        }
    }
    return false;
}

static bool translate_escape(struct translator *translator)
{
    char sign = *translator->at;

    if (!sign)
        return fail(translator->error, "it ends in a backslash");
    translator->at++;
    if (sign >= '1' && sign <= '9') {
        translator->result.has_back_references = true;
        put(translator, intern_format("\\g{%c}", sign));
    } else if (strchr("dwWsS", sign)) {
        put(translator, (char[]){'\\', sign, '\0'});
    } else {
        put_literal(translator, sign);
    }
    return true;
}

static bool translate_branches(struct translator *translator, int depth);

static bool translate_group(struct translator *translator, int depth)
{
    if (depth > MAX_PATTERN_NESTING)
        return exceed(translator, "levels of nesting", MAX_PATTERN_NESTING);
    take(translator, "?:");
    put(translator, "(");
    if (!translate_branches(translator, depth))
        return false;
    put(translator, ")");
    return take(translator, ")") || fail(translator->error, "a ( is not closed");
}

static bool translate_atom(struct translator *translator, int depth)
{
    if (take(translator, "("))
        return translate_group(translator, depth + 1);
    if (take(translator, "["))
        return translate_brackets(translator);
    if (take(translator, "\\"))
        return translate_escape(translator);
    if (take(translator, "."))
        put(translator, ".");
    else
        put_literal(translator, *translator->at++);
    return true;
}

/* A ) that closes nothing stands for itself. */
static bool translate_branches(struct translator *translator, int depth)
{
    while (translate_quantifiers(translator, NO_ATOM)) {
        size_t atom = translator->out.count;

        if (!*translator->at || (depth && *translator->at == ')'))
            return true;
        if (take(translator, "|"))
            put(translator, "|");
        else if (!translate_anchor(translator) &&
                 !(translate_atom(translator, depth) && translate_quantifiers(translator, atom)))
            return false;
    }
    return false;
}

struct translated_pattern translate_pattern(const char *posix, struct error *error)
{
    struct translator translator = {.at = posix, .error = error};

    put(&translator, take(&translator, "(?i)") ? "(?i:" : "(?:");
    if (translate_branches(&translator, 0)) {
        put(&translator, ")");
        translator.result.text = intern_bytes(translator.out.items, translator.out.count);
    }
    free(translator.out.items);
    return translator.result;
}
