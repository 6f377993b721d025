#include "symbols/short_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "profile/sharers.h"
#include "symbols/demangle.h"
#include "symbols/jit_names.h"
#include "symbols/lambda_numbers.h"
#include "symbols/name_syntax.h"
#include "util/text.h"

enum {
    SHORT_LIST = 24,     /* the longest list of template arguments that is always shown */
    READABLE_NAME = 160, /* arguments that make a name longer than this give way to a checksum */
    SHARED_NAME = 80,    /* names of functions that share code are listed up to this length */
    MAX_DETAIL = 6,
};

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

/* Symbols spell a lambda's scopes with parameters, and DWARF without. Where its line is known, that
 * tells it from others, and the spelling must not. */
static const char *without_scope_parameters(const char *name)
{
    char *result = xcalloc(strlen(name) + 1, 1), *out = result;
    for (const char *at = name, *end; *at; at = end) {
        size_t length = plain_length(name, at);
        if (!length && *at == '(' && (end = find_omission(name, at, 0, 0)))
            continue;
        end = !length && opens_arguments(name, at) ? skip_list(name, at) : NULL;
        if (!end)
            end = at + (length ? length : 1);
        out = mempcpy(out, at, (size_t)(end - at));
    }
    return intern_owned(result);
}

static bool is_same_but_for_arguments(const char *a, const char *b)
{
    const char *at[] = {a, b}, *names[] = {a, b};
    for (;; at[0]++, at[1]++) {
        for (size_t i = 0; i < COUNT_OF(at); i++)
            if (opens_arguments(names[i], at[i]) && skip_list(names[i], at[i]))
                at[i] = skip_list(names[i], at[i]);
        if (*at[0] != *at[1] || !*at[0])
            return *at[0] == *at[1];
    }
}

bool are_instances_of_one(const char *sharers)
{
    const char *first = next_sharer(&sharers);
    for (const char *other; first && (other = next_sharer(&sharers));)
        if (!is_same_but_for_arguments(first, other))
            return false;
    return true;
}

/* Names as many of them as are readable. */
static const char *name_of_shared_code(const char *sharers)
{
    const char *last = short_name(next_sharer(&sharers)), *name = last;
    size_t more = 0;
    for (const char *other; (other = next_sharer(&sharers)); last = other) {
        other = short_name(other);
        if (other != last && (more || strlen(name) + strlen(other) > SHARED_NAME))
            more++;
        else if (other != last)
            name = intern_format("%s or %s", name, other);
    }
    return more ? intern_format("%s or %zu more" SHARED_CODE_MARK, name, more)
                : intern_format("%s" SHARED_CODE_MARK, name);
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
    struct jit_name unused;
    if (!whole && parse_jit_label(symbol, &unused))
        return NULL;
    whole = whole ? whole : symbol;
    return strchr(whole, '<') ? with_lambda_numbers(whole, function->name) : NULL;
}

void shorten_names(struct profile *profile, size_t first_new)
{
    ARRAY(struct naming) namings = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct function *function = &profile->functions.items[i];
        if (function->sharers) {
            ARRAY_PUSH(namings, (struct naming){function, function->sharers, function->sharers,
                                                name_of_shared_code(function->sharers), NULL});
            continue;
        }
        const char *whole = i >= first_new ? function->name : whole_name_of_old(profile, function);
        if (!whole)
            continue;
        struct lambda lambda;
        if (function->start_line > 0 && strchr(whole, '{') && find_nth_lambda(whole, 1, &lambda))
            whole = without_scope_parameters(whole);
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
