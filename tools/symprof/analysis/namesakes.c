/* Overloads gain their parameters; other functions of one name gain the end of their file's path,
 * or of their module's. Only a clash within one side of a comparison counts, so that a function
 * keeps its name across builds in different folders. */
#include "analysis/namesakes.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "util/text.h"

enum { MAX_PATH_PARTS = 32 };

struct namesake {
    struct site *site;
    const char *trait; /* what may tell it apart; "" if unknown */
};

struct group {
    ARRAY(struct namesake) members;
    const struct profile *profile;
};

/* Resolves "." and "..", since each compilation unit spells a header's path its own way. */
static const char *clean_path(const char *path)
{
    if (!strstr(path, "./"))
        return path;

    char *copy = xstrdup(path), *clean = xcalloc(strlen(path) + 2, 1), *end = clean;

    for (char *rest = copy; rest;) {
        const char *part = strsep(&rest, "/");

        if (strcmp(part, "..") == 0) {
            while (end > clean && *--end != '/')
                ;
        } else if (*part && strcmp(part, ".") != 0) {
            *end++ = '/';
            end = mempcpy(end, part, strlen(part));
        }
    }

    size_t skip = path[0] != '/' && end > clean;
    const char *result = intern_bytes(clean + skip, (size_t)(end - clean) - skip);
    free(copy);
    free(clean);
    return result;
}

/* The last `parts` parts of a path, or for 0 all of it. */
static const char *tail(const char *path, size_t parts)
{
    for (const char *at = path + strlen(path); parts && at > path; at--)
        if (at[-1] == '/' && --parts == 0)
            return at;
    return path;
}

/* How many different traits one side has, going by their last `parts` parts. */
static size_t count_traits(const struct group *group, unsigned side, size_t parts)
{
    struct key_table seen = {0};

    for (size_t i = 0; i < group->members.count; i++) {
        const char *trait = tail(group->members.items[i].trait, parts);

        if (*trait && group->members.items[i].site->sides & side)
            key_table_add(&seen, trait, strlen(trait), NULL);
    }

    size_t count = key_table_count(&seen);
    key_table_release(&seen);
    return count;
}

static bool has_clash(const struct group *group)
{
    for (size_t i = 1; i < group->members.count; i++)
        if (group->members.items[i].trait != group->members.items[0].trait)
            return count_traits(group, SIDE_NEW, 0) > 1 || count_traits(group, SIDE_BASE, 0) > 1;
    return false;
}

static bool names_a_file(const char *file)
{
    return *file && *file != '<' && strcmp(file, "??") != 0;
}

/* Code without a file goes with the one file that its name has in that module, or by the module. */
static void find_places(struct group *group)
{
    const char **files = xcalloc(group->members.count, sizeof(*files));
    struct key_table modules = {0};

    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < group->members.count; i++) {
            struct namesake *member = &group->members.items[i];
            const char *module = member->site->module;
            const char **file = &files[key_table_add(&modules, &module, sizeof(module), NULL)];
            bool has_file = names_a_file(member->site->function_file);

            if (pass == 0 && has_file) {
                member->trait = clean_path(member->site->function_file);
                *file = !*file || *file == member->trait ? member->trait : module;
            } else if (pass == 1 && !has_file) {
                member->trait = *file ? *file : module;
            }
        }
    }
    key_table_release(&modules);
    free((void *)files);
}

const char *name_with_place(const char *name, const char *path, const char *position)
{
    const char *file = intern_format("%s)", base_name(path)), *added = NULL;

    for (const char *at = name; (at = strstr(at, " (")); at++)
        added = at;

    const char *end = added && *path ? strstr(added, file) : NULL;
    if (!end || !strchr("(/", end[-1]))
        return intern_format("%s (%s%s)", name, path, position);
    if (strchr(path, '/'))
        return intern_format("%.*s (%s%s%s", (int)(added - name), name, path, position,
                             end + strlen(file) - 1);
    end += strlen(file) - 1;
    return intern_format("%.*s%s%s", (int)(end - name), name, position, end);
}

static void separate_places(struct group *group)
{
    find_places(group);
    if (!has_clash(group))
        return;

    size_t new_count = count_traits(group, SIDE_NEW, 0),
           base_count = count_traits(group, SIDE_BASE, 0);
    size_t parts = 1;

    while (parts && (count_traits(group, SIDE_NEW, parts) < new_count ||
                     count_traits(group, SIDE_BASE, parts) < base_count))
        parts = (parts + 1) % MAX_PATH_PARTS;
    for (size_t i = 0; i < group->members.count; i++) {
        struct namesake *member = &group->members.items[i];

        if (*member->trait)
            member->site->name =
                name_with_place(member->site->name, tail(member->trait, parts), "");
    }
}

/* An inlined copy may have no symbol, and goes with the function defined on the same line. */
static void find_parameters(struct group *group)
{
    const char **known = xcalloc(group->members.count, sizeof(*known));
    const char *last_symbol = NULL, *last_parameters = "";
    struct key_table definitions = {0};

    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < group->members.count; i++) {
            struct namesake *member = &group->members.items[i];

            if (member->site->function == NO_ID)
                continue;
            const struct function *function =
                &group->profile->functions.items[member->site->function];
            uint64_t key[] = {(uintptr_t)function->file, (uint64_t)function->start_line};
            const char **parameters = &known[key_table_add(&definitions, key, sizeof(key), NULL)];

            if (pass == 0 && function->system_name != last_symbol)
                last_parameters = demangle_parameters(last_symbol = function->system_name);
            if (pass == 0 && *(member->trait = last_parameters))
                *parameters = member->trait;
            else if (pass == 1 && !*member->trait && function->start_line && *parameters)
                member->trait = *parameters;
        }
    }
    key_table_release(&definitions);
    free((void *)known);
}

static const char *without_template_arguments(const char *parameters)
{
    char *copy = xstrdup(parameters), *end = copy;
    size_t depth = 0;

    for (const char *c = parameters; *c; c++) {
        depth += *c == '<';
        if (!depth)
            *end++ = *c;
        depth -= *c == '>' && depth;
    }
    *end = '\0';
    return intern_owned(copy);
}

/* Parameters of template types run to hundreds of characters, most of which tell nothing. */
static void shorten_parameters(struct group *group)
{
    struct group brief = {.profile = group->profile};

    for (size_t i = 0; i < group->members.count; i++) {
        const struct namesake *member = &group->members.items[i];

        ARRAY_PUSH(brief.members,
                   (struct namesake){member->site, without_template_arguments(member->trait)});
    }
    if (count_traits(&brief, SIDE_NEW | SIDE_BASE, 0) ==
        count_traits(group, SIDE_NEW | SIDE_BASE, 0))
        for (size_t i = 0; i < group->members.count; i++)
            group->members.items[i] = brief.members.items[i];
    free(brief.members.items);
}

static void separate_overloads(struct group *group)
{
    find_parameters(group);
    if (!has_clash(group))
        return;
    shorten_parameters(group);
    for (size_t i = 0; i < group->members.count; i++) {
        struct namesake *member = &group->members.items[i];

        member->site->name = intern_format("%s%s", member->site->name, member->trait);
    }
}

/* Calls `separate` for each set of sites that share a name but not a function, and returns whether
 * there was any. */
static bool for_each_group(struct sites *sites, const struct profile *profile,
                           void (*separate)(struct group *))
{
    uint32_t *next = xcalloc(sites->all.count, sizeof(*next));
    uint32_t *heads = xcalloc(sites->all.count, sizeof(*heads));
    struct key_table names = {0};
    struct group group = {.profile = profile};
    bool any = false;

    for (uint32_t i = 0; i < sites->all.count; i++) {
        bool added;
        uint32_t name = key_table_add(&names, &sites->all.items[i].name, sizeof(char *), &added);

        next[i] = added ? NO_ID : heads[name];
        heads[name] = i;
    }
    for (size_t name = 0; name < key_table_count(&names); name++) {
        const struct site *first = &sites->all.items[heads[name]];
        bool differ = false;

        group.members.count = 0;
        for (uint32_t i = heads[name]; i != NO_ID; i = next[i]) {
            struct site *site = &sites->all.items[i];

            differ |= site->function != first->function || site->module != first->module;
            ARRAY_PUSH(group.members, (struct namesake){site, ""});
        }
        if (differ)
            separate(&group);
        any |= differ;
    }
    key_table_release(&names);
    free(group.members.items);
    free(heads);
    free(next);
    return any;
}

void separate_namesakes(struct sites *sites, const struct profile *profile)
{
    if (for_each_group(sites, profile, separate_overloads))
        for_each_group(sites, profile, separate_places);
}
