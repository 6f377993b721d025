#include "analysis/renumbering.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/alignment.h"
#include "symbols/demangle.h"
#include "symbols/lambda_numbers.h"
#include "util/text.h"

enum { MAX_NESTING = 4, LONGEST_NAME = 4096, MAX_DIGITS = 6, MAX_UNSAMPLED = 64 };

#define LEAST_AGREEMENT 0.5

/* A closure on one side. For main::{lambda#2}, `definition.name` is "main::". */
struct closure {
    struct definition definition;
    const char *name;
    const char *alias; /* as clang's template arguments have it, such as main::$_7; or `name` */
    unsigned side;     /* 0 if it has no line, or if both sides ran this very code */
};

struct renumberer {
    struct sites *sites;
    const struct profile *profile;
    string_list *changes;
    double *costs; /* of each site */
    ARRAY(struct closure) closures;
    struct key_table old_names; /* numbered as `new_names` is */
    string_list new_names;
};

static const char *alias_of(const char *name, size_t host_length, const char *symbol)
{
    const char *whole = strchr(symbol, '$') ? demangle(symbol) : NULL;
    struct lambda lambda;

    if (!whole || !find_innermost_lambda(whole, &lambda) || *lambda.start != '$')
        return name;
    return intern_format("%.*s%.*s", (int)host_length, name, (int)(lambda.end - lambda.start),
                         lambda.start);
}

static bool is_body(const struct lambda *lambda)
{
    return lambda->number >= 0 && (!*lambda->end || *lambda->end == '<' || *lambda->end == ' ' ||
                                   starts_with(lambda->end, "::operator()"));
}

static void find_closures(struct renumberer *state, size_t nesting)
{
    struct key_table index = {0};

    state->closures.count = 0;
    for (size_t i = 0; i < state->sites->all.count; i++) {
        const struct site *site = &state->sites->all.items[i];
        struct lambda lambda;

        if (site->function == NO_ID || !strchr(site->name, '{') ||
            find_innermost_lambda(site->name, &lambda) != nesting || !is_body(&lambda))
            continue;

        const struct function *function = &state->profile->functions.items[site->function];
        const char *name = intern_bytes(site->name, (size_t)(lambda.end - site->name));
        size_t host_length = (size_t)(lambda.start - site->name);
        unsigned side =
            site->sides != (SIDE_NEW | SIDE_BASE) && function->start_line > 0 ? site->sides : 0;
        uint64_t key[] = {side, (uintptr_t)name, (uint64_t)function->start_line};
        uint32_t id = key_table_add(&index, key, sizeof(key), NULL);

        if (id >= state->closures.count)
            ARRAY_PUSH(state->closures,
                       (struct closure){
                           {intern_bytes(name, host_length), function->start_line, 0, 0, NULL},
                           name,
                           alias_of(name, host_length, function->system_name),
                           side});
        state->closures.items[id].definition.cost += state->costs[i];
    }
    key_table_release(&index);
}

/* By function, the base's first, and then by place. */
static int compare_closures(const void *left, const void *right, void *unused)
{
    const struct closure *a = left, *b = right;
    int order = strcmp(a->definition.name, b->definition.name);

    (void)unused;
    if (!order)
        order = COMPARE(b->side, a->side);
    if (!order)
        order = COMPARE(a->definition.line, b->definition.line);
    return order ? order : strverscmp(a->name, b->name);
}

/* Numbers that do not rise with the lines belong to several functions, such as overloads. */
static bool can_align(const struct closure *closures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!closures[i].side || (i > 0 && closures[i].side == closures[i - 1].side &&
                                  strverscmp(closures[i - 1].name, closures[i].name) >= 0))
            return false;
    return closures[0].side != closures[count - 1].side;
}

/* The first new name for an old one stands. */
static void add_new_name(struct renumberer *state, const char *old, const char *new)
{
    bool added;

    key_table_add(&state->old_names, old, strlen(old), &added);
    if (added)
        ARRAY_PUSH(state->new_names, new);
}

/* The number that ends a closure's name, and what stands around it. */
struct numbered {
    int stem_length;
    long number;
    const char *rest;
};

static struct numbered split_number(const char *name)
{
    const char *rest = name + strlen(name) - ends_with(name, "}"), *start = rest;

    while (start > name && rest - start < MAX_DIGITS && isdigit((unsigned char)start[-1]))
        start--;
    return (struct numbered){(int)(start - name), start < rest ? strtol(start, NULL, 10) : 0, rest};
}

static const char *new_name_of(const struct renumberer *state, const char *old, size_t length)
{
    uint32_t id = key_table_find(&state->old_names, old, length);

    return id == NO_ID ? NULL : state->new_names.items[id];
}

/* A closure without samples of its own may still be among template arguments. Those after `first`
 * have moved as it has, if the next one with samples has too, or there is no `next`. */
static void rename_unsampled(struct renumberer *state, const char *first, const char *next)
{
    const char *new = new_name_of(state, first, strlen(first));
    const char *new_next = next ? new_name_of(state, next, strlen(next)) : NULL;

    if (!new || new == first || (next && !new_next))
        return;

    struct numbered from = split_number(first), to = split_number(new);
    long span = next ? split_number(next).number - from.number : MAX_UNSAMPLED;

    if (span > MAX_UNSAMPLED || (next && span != split_number(new_next).number - to.number))
        return;
    for (long i = 1; i < span; i++)
        add_new_name(
            state, intern_format("%.*s%ld%s", from.stem_length, first, from.number + i, from.rest),
            intern_format("%.*s%ld%s", to.stem_length, new, to.number + i, to.rest));
}

/* Makes way for the closure that now has this name. */
static void displace(struct renumberer *state, const char *name)
{
    int length = (int)strlen(name) - ends_with(name, "}");

    add_new_name(state, name, intern_format("%.*s in the base%s", length, name, name + length));
}

/* Lines alone cannot tell a closure that moved from one that took over another's work. */
static bool costs_agree(const struct closure *closures, const struct definition *definitions,
                        size_t base_count)
{
    double least = 0, most = 0;

    for (size_t i = 0; i < base_count; i++) {
        const struct definition *successor = definitions[i].successor;

        if (successor && closures[successor - definitions].name != closures[i].name) {
            least += fmin(definitions[i].cost, successor->cost);
            most += fmax(definitions[i].cost, successor->cost);
        }
    }
    return least > LEAST_AGREEMENT * most;
}

static void pair_by_number(const struct closure *closures, struct definition *definitions,
                           size_t base_count, size_t count)
{
    for (size_t i = 0, k = base_count; i < base_count; i++) {
        while (k < count && strverscmp(closures[k].name, closures[i].name) < 0)
            k++;
        definitions[i].successor =
            k < count && closures[k].name == closures[i].name ? &definitions[k] : NULL;
    }
}

/* `closures` are those of one function. */
static void pair_closures(struct renumberer *state, const struct closure *closures, size_t count)
{
    struct definition *definitions = xcalloc(count, sizeof(*definitions));
    size_t base_count = 0, first_new = state->new_names.count;

    for (size_t i = 0; i < count; i++) {
        definitions[i] = closures[i].definition;
        base_count += closures[i].side == SIDE_BASE;
    }
    align_definitions(definitions, base_count, definitions + base_count, count - base_count);
    if (!costs_agree(closures, definitions, base_count))
        pair_by_number(closures, definitions, base_count, count);
    for (size_t i = 0; i < base_count; i++) {
        if (!definitions[i].successor)
            continue;

        const struct closure *new = &closures[definitions[i].successor - definitions];

        add_new_name(state, closures[i].name, new->name);
        add_new_name(state, closures[i].alias, new->alias);
        if (closures[i].name != new->name)
            ARRAY_PUSH(*state->changes, intern_format("%s is now %s", closures[i].name, new->name));
    }
    for (size_t i = 0; i < base_count; i++) {
        rename_unsampled(state, closures[i].name, i + 1 < base_count ? closures[i + 1].name : NULL);
        rename_unsampled(state, closures[i].alias,
                         i + 1 < base_count ? closures[i + 1].alias : NULL);
    }
    for (size_t i = first_new, end = state->new_names.count; i < end; i++)
        displace(state, state->new_names.items[i]);
    free(definitions);
}

/* The new name of the closure that is named from `start` to `*end`, or NULL. */
static const char *find_new_name(const struct renumberer *state, const char *start, size_t nesting,
                                 const char **end)
{
    struct lambda lambda;

    if (!find_nth_lambda(start, nesting, &lambda))
        return NULL;
    *end = lambda.end;
    return new_name_of(state, start, (size_t)(lambda.end - start));
}

static const char *with_new_names(const struct renumberer *state, const char *name, size_t nesting)
{
    const char *result = "", *rest = name;

    for (const char *at = name; *at;) {
        const char *end, *new = at == name || strchr("< &", at[-1])
                                    ? find_new_name(state, at, nesting, &end)
                                    : NULL;

        if (new) {
            result = intern_format("%s%.*s%s", result, (int)(at - rest), rest, new);
            at = rest = end;
        } else {
            at++;
        }
    }
    return rest == name ? name : intern_format("%s%s", result, rest);
}

static void rename_base(struct renumberer *state, size_t nesting)
{
    const char **names = xcalloc(state->profile->functions.count, sizeof(*names));

    for (size_t i = 0; i < state->sites->all.count; i++) {
        struct site *site = &state->sites->all.items[i];

        if (site->sides != SIDE_BASE || site->function == NO_ID || !strpbrk(site->name, "{$") ||
            strlen(site->name) > LONGEST_NAME)
            continue;
        if (!names[site->function])
            names[site->function] = with_new_names(state, site->name, nesting);
        site->name = site->function_name = names[site->function];
    }
    free((void *)names);
}

static bool base_has_closures(const struct sites *sites)
{
    for (size_t i = 0; i < sites->all.count; i++)
        if (sites->all.items[i].sides == SIDE_BASE && strchr(sites->all.items[i].name, '{'))
            return true;
    return false;
}

void renumber_base_closures(struct sites *sites, const struct profile *profile,
                            string_list *changes)
{
    if (!base_has_closures(sites))
        return;

    struct renumberer state = {
        sites, profile, changes,
        .costs = site_costs(sites, profile, SIDE_NEW | SIDE_BASE, profile_default_type(profile))};

    /* Outer closures first, since they are part of the names of inner ones. */
    for (size_t nesting = 1; nesting <= MAX_NESTING; nesting++) {
        find_closures(&state, nesting);
        ARRAY_SORT(state.closures, compare_closures, NULL);

        const struct closure *closures = state.closures.items;
        for (size_t start = 0, end = 0; start < state.closures.count; start = end) {
            while (end < state.closures.count &&
                   closures[end].definition.name == closures[start].definition.name)
                end++;
            if (can_align(&closures[start], end - start))
                pair_closures(&state, &closures[start], end - start);
        }
        if (state.closures.count)
            rename_base(&state, nesting);
    }
    key_table_release(&state.old_names);
    free((void *)state.new_names.items);
    free(state.closures.items);
    free(state.costs);
}
