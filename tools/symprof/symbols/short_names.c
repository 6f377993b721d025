#include "symbols/short_names.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "util/text.h"

enum {
    SHORT_LIST = 24,     /* the longest list of template arguments that is always shown */
    READABLE_NAME = 160, /* arguments that make a name longer than this give way to a checksum */
    MAX_DETAIL = 6,
};

/* The length of the text at `at` that holds no bracket that pairs. The signs of "operator<<", of
 * "operator()" and of "->" are such text. */
static size_t plain_length(const char *name, const char *at)
{
    static const bool is_special[UCHAR_MAX + 1] = {
        ['\0'] = true, ['<'] = true, ['>'] = true, ['('] = true, [')'] = true, ['['] = true};
    static const char *const signs[] = {"<=>", "<<=", ">>=", "<<", ">>", "()", "<", ">"};
    const size_t word = strlen("operator");

    size_t length = 0;
    while (!is_special[(unsigned char)at[length]])
        length++;
    const char *sign = at + length;
    if (*sign == '>' && length > 0 && sign[-1] == '-')
        return length + 1;
    if (length < word || memcmp(sign - word, "operator", word) != 0)
        return length;
    const char *start = sign - word;
    if (start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        return length;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (starts_with(sign, signs[i]))
            return length + strlen(signs[i]);
    return length;
}

/* What follows the bracket that closes the one at `open`; NULL if none does. */
static const char *skip_list(const char *name, const char *open)
{
    char opening = *open, closing = opening == '<' ? '>' : ')';
    size_t depth = 0;
    for (const char *at = open; *at;) {
        size_t length = plain_length(name, at);
        if (length == 0 && *at == opening)
            depth++;
        else if (length == 0 && *at == closing && --depth == 0)
            return at + 1;
        at += length ? length : 1;
    }
    return NULL;
}

/* Rust's "<Vec<T> as Drop>::drop" and "slice::<impl [T]>::sort" begin with a type, which stays. */
static bool opens_arguments(const char *name, const char *at)
{
    return *at == '<' && at > name && !strchr("<(&[", at[-1]) && !starts_with(at, "<impl ") &&
           (at[-1] != ' ' || (at - name > 1 && strchr("<>", at[-2])));
}

static bool is_short_list(const char *open, const char *end)
{
    size_t length = (size_t)(end - open);
    return length <= SHORT_LIST + 2 && !memchr(open + 1, '<', length - 1);
}

/* What to leave out at `at`: returns its end, or NULL. */
static const char *find_omission(const char *name, const char *at, size_t depth, size_t detail)
{
    if (starts_with(at, "[abi:") && strchr(at, ']'))
        return strchr(at, ']') + 1;
    if (depth < detail)
        return NULL;
    if (opens_arguments(name, at)) {
        const char *end = skip_list(name, at);
        return end && !(depth == 0 && is_short_list(at, end)) ? end : NULL;
    }
    /* The parameters of a lambda, or of the function around it. */
    if (*at == '(' && at > name && (isalnum((unsigned char)at[-1]) || strchr("_>)", at[-1]))) {
        const char *end = skip_list(name, at);
        if (end && starts_with(end, " const::"))
            end += strlen(" const");
        return end && (*end == '#' || starts_with(end, "::")) ? end : NULL;
    }
    return NULL;
}

/* Keeps template arguments that are nested less than `detail` deep. NULL if those would make it
 * too long to read. */
static const char *name_in_detail(const char *name, size_t detail)
{
    if (!strpbrk(name, "<(["))
        return name;
    char *result = xcalloc(strlen(name) + 1, 1), *out = result;
    size_t depth = 0;
    for (const char *at = name; *at;) {
        if (detail > 0 && out - result > READABLE_NAME) {
            free(result);
            return NULL;
        }
        size_t length = plain_length(name, at);
        const char *end = length ? NULL : find_omission(name, at, depth, detail);
        if (end) {
            /* The blank of "operator< <T>" and the colons of Rust's "sort::<T>" go too. */
            while (*at == '<' && out > result && strchr(" :", out[-1]))
                out--;
            at = end;
            continue;
        }
        if (length == 0 && opens_arguments(name, at))
            depth++;
        else if (length == 0 && *at == '>' && depth > 0 && depth-- && out[-1] == ' ')
            out--;
        length = length ? length : 1;
        out = mempcpy(out, at, length);
        at += length;
    }
    *out = '\0';
    return intern_owned(result);
}

const char *short_name(const char *whole_name)
{
    return name_in_detail(whole_name, 0);
}

struct naming {
    struct function *function;
    const char *whole;
    const char *identity; /* the whole name, with what else only tells instances apart */
    const char *shown;
    const char *longer; /* at the last detail tried; NULL once that is too long */
};

/* Orders by shown name, then by identity. Any order of interned strings will do. */
static int compare_namings(const void *left, const void *right, void *unused)
{
    const struct naming *a = left, *b = right;
    (void)unused;
    return a->shown != b->shown ? COMPARE((uintptr_t)a->shown, (uintptr_t)b->shown)
                                : COMPARE((uintptr_t)a->identity, (uintptr_t)b->identity);
}

static unsigned checksum(const char *text)
{
    uint32_t sum = 0;
    while (*text)
        sum = (sum + (uint8_t)*text++) * UINT32_C(2654435761);
    return sum >> 8;
}

/* Gives more detail to names that are shown alike, if that parts them and they stay readable. */
static void separate(struct naming *group, size_t count, size_t detail)
{
    if (detail > MAX_DETAIL) {
        for (size_t i = 0; i < count; i++)
            group[i].shown = intern_format("%s #%06x", group[i].shown, checksum(group[i].identity));
        return;
    }
    bool parts_them = false;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && group[i].whole == group[i - 1].whole)
            group[i].longer = group[i - 1].longer;
        else if (group[i].longer)
            group[i].longer = name_in_detail(group[i].whole, detail);
        parts_them |= group[i].longer != group[0].longer;
    }
    for (size_t i = 0; i < count && parts_them; i++)
        if (group[i].longer)
            group[i].shown = group[i].longer;
}

static bool separate_clashes(struct naming *namings, size_t count, size_t detail)
{
    bool found = false;
    sort_items(namings, count, sizeof *namings, compare_namings, NULL);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && namings[end].shown == namings[start].shown)
            end++;
        if (namings[start].identity != namings[end - 1].identity) {
            separate(&namings[start], end - start, detail);
            found = true;
        }
    }
    return found;
}

/* A name that the profile brought is the writer's choice, unless it is still mangled, or is one
 * that symprof shortened among other functions than these. NULL leaves it alone. */
static const char *whole_name_of_old(const struct profile *profile, const struct function *function)
{
    const char *symbol = *function->system_name ? function->system_name : function->name;
    if (!*function->name || function->name == symbol)
        return demangle(symbol);
    if (profile->processes.count == 0 || demangle_is_legacy_rust(symbol))
        return NULL;
    const char *whole = demangle(symbol);
    whole = whole ? whole : symbol;
    return strchr(whole, '<') ? whole : NULL;
}

void shorten_names(struct profile *profile, size_t first_new)
{
    ARRAY(struct naming) namings = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        const char *whole = i >= first_new ? function->name : whole_name_of_old(profile, function);
        if (!whole)
            continue;
        if (!*function->system_name)
            function->system_name = function->name;
        /* Without DWARF, instances of a generic Rust function may differ only in their symbols. */
        bool is_opaque =
            function->start_line == 0 && demangle_is_legacy_rust(function->system_name);
        ARRAY_PUSH(namings,
                   (struct naming){function, whole, is_opaque ? function->system_name : whole,
                                   short_name(whole), whole});
    }
    for (size_t detail = 1; detail <= MAX_DETAIL + 1; detail++)
        if (!separate_clashes(namings.items, namings.count, detail))
            break;
    for (size_t i = 0; i < namings.count; i++)
        namings.items[i].function->name = namings.items[i].shown;
    free(namings.items);
}
