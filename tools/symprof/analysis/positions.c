#include "analysis/positions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/alignment.h"
#include "analysis/namesakes.h"
#include "symbols/jit_names.h"
#include "util/text.h"

enum { OF_BASE, OF_NEW, SIDES };

struct position {
    int64_t line, column; /* the line is 0 for a function that its name identifies */
    bool is_anonymous;
};

/* A function on one side. */
struct member {
    struct definition definition;
    const char *file; /* the same for both versions of it */
    int side;
    uint32_t id; /* its index before sorting */
    bool is_anonymous;
};

struct separator {
    const struct profile *profile;
    struct position *positions; /* of each function */
    uint32_t *member_of_site;
    ARRAY(struct member) members;
    const char **new_names; /* by a member's id; NULL keeps the name */
    /* What occurs on a side: a file; a name and a file; those and a line; and those and a column.
     */
    struct key_table seen;
    ARRAY(uint32_t) counts;
};

static bool find_positions(struct separator *separator)
{
    const struct profile *profile = separator->profile;
    bool any = false;

    separator->positions = xcalloc(profile->functions.count, sizeof(struct position));
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        struct jit_name jit;

        if (function->start_line <= 0)
            continue;
        if (strstr(function->name, "{lambda") || strstr(function->name, "{closure"))
            separator->positions[i].line = function->start_line;
        else if (function->name != function->system_name &&
                 parse_jit_label(function->system_name, &jit))
            separator->positions[i] = (struct position){jit.line, jit.column, jit.is_anonymous};
        any |= separator->positions[i].line;
    }
    return any;
}

enum detail { OF_FILE = 2, OF_NAME, OF_LINE, OF_COLUMN };

static uint32_t *count_of(struct separator *separator, const struct member *member, int side,
                          enum detail detail)
{
    const struct definition *own = &member->definition;
    uint64_t key[] = {(uint64_t)side, (uintptr_t)member->file, (uintptr_t)own->name,
                      (uint64_t)own->line, (uint64_t)own->column};
    uint32_t id = key_table_add(&separator->seen, key, detail * sizeof(*key), NULL);

    if (id >= separator->counts.count)
        ARRAY_PUSH(separator->counts, 0);
    return &separator->counts.items[id];
}

static void add_members(struct separator *separator, const struct sites *sites)
{
    struct key_table index = {0};

    for (size_t i = 0; i < sites->all.count; i++) {
        const struct site *site = &sites->all.items[i];

        for (int side = 0; side < SIDES; side++) {
            uint32_t *id = &separator->member_of_site[i * SIDES + side];

            *id = NO_ID;
            if (site->function == NO_ID || !separator->positions[site->function].line ||
                !(site->sides & (side == OF_NEW ? SIDE_NEW : SIDE_BASE)))
                continue;

            struct position own = separator->positions[site->function];
            uint64_t key[] = {(uint64_t)side, (uintptr_t)site->function_file, (uintptr_t)site->name,
                              (uint64_t)own.line, (uint64_t)own.column};

            *id = key_table_add(&index, key, sizeof(key), NULL);
            if (*id >= separator->members.count)
                ARRAY_PUSH(separator->members,
                           (struct member){{site->name, own.line, own.column, 0, NULL},
                                           site->function_file,
                                           side,
                                           *id,
                                           own.is_anonymous});
        }
    }
    key_table_release(&index);
}

static void add_costs(struct separator *separator, const struct sites *sites)
{
    for (int side = 0; side < SIDES; side++) {
        double *costs = site_costs(sites, separator->profile, side == OF_NEW ? SIDE_NEW : SIDE_BASE,
                                   profile_default_type(separator->profile));

        for (size_t i = 0; i < sites->all.count; i++) {
            uint32_t id = separator->member_of_site[i * SIDES + side];

            if (id != NO_ID)
                separator->members.items[id].definition.cost += costs[i];
        }
        free(costs);
    }
}

/* Two builds seldom share a folder. */
static void count_members(struct separator *separator)
{
    struct member *members = separator->members.items;

    for (size_t i = 0; i < separator->members.count; i++)
        ++*count_of(separator, &members[i], members[i].side, OF_FILE);
    for (size_t i = 0; i < separator->members.count; i++) {
        if (!*count_of(separator, &members[i], !members[i].side, OF_FILE))
            members[i].file = intern(base_name(members[i].file));
        for (enum detail detail = OF_NAME; detail <= OF_COLUMN; detail++)
            ++*count_of(separator, &members[i], members[i].side, detail);
    }
}

static int compare_members(const void *left, const void *right, void *unused)
{
    const struct member *a = left, *b = right;
    int order = a->file == b->file ? COMPARE(a->side, b->side) : strcmp(a->file, b->file);

    (void)unused;
    if (!order)
        order = COMPARE(a->definition.line, b->definition.line);
    if (!order)
        order = COMPARE(a->definition.column, b->definition.column);
    return order ? order : strcmp(a->definition.name, b->definition.name);
}

static bool has_several(struct separator *separator, const struct member *member,
                        enum detail detail)
{
    return *count_of(separator, member, OF_NEW, detail) > 1 ||
           *count_of(separator, member, OF_BASE, detail) > 1;
}

static const char *name_with_position(struct separator *separator, const struct member *member,
                                      const char *remark)
{
    const struct definition *own = &member->definition;
    const char *column =
        has_several(separator, member, OF_LINE) ? intern_format(":%" PRId64, own->column) : "";

    return name_with_place(own->name, base_name(member->file),
                           intern_format(":%" PRId64 "%s%s", own->line, column, remark));
}

/* `members` are those of one file, the base's first. */
static void name_members(struct separator *separator, const struct member *members, size_t count)
{
    struct definition *definitions = xcalloc(count, sizeof(*definitions));
    size_t base_count = 0;

    for (size_t i = 0; i < count; i++) {
        definitions[i] = members[i].definition;
        base_count += members[i].side == OF_BASE;
    }
    align_definitions(definitions, base_count, definitions + base_count, count - base_count);
    for (size_t i = 0; i < count; i++) {
        const struct definition *successor = definitions[i].successor;
        const struct member *member = successor ? &members[successor - definitions] : &members[i];
        bool is_taken = member->side == OF_BASE && *count_of(separator, member, OF_NEW, OF_LINE);

        if (member->is_anonymous || has_several(separator, member, OF_NAME))
            separator->new_names[members[i].id] =
                name_with_position(separator, member, is_taken ? " in the base" : "");
    }
    free(definitions);
}

static void rename_sites(struct separator *separator, struct sites *sites)
{
    const struct member *members = separator->members.items;

    for (size_t start = 0, end = 0; start < separator->members.count; start = end) {
        while (end < separator->members.count && members[end].file == members[start].file)
            end++;
        name_members(separator, &members[start], end - start);
    }
    for (size_t i = 0; i < sites->all.count * SIDES; i++) {
        uint32_t id = separator->member_of_site[i];

        if (id != NO_ID && separator->new_names[id])
            sites->all.items[i / SIDES].name = separator->new_names[id];
    }
}

void separate_by_position(struct sites *sites, const struct profile *profile)
{
    struct separator separator = {.profile = profile};

    if (find_positions(&separator)) {
        bool has_base = false;

        separator.member_of_site = xcalloc(sites->all.count * SIDES, sizeof(uint32_t));
        add_members(&separator, sites);
        for (size_t i = 0; i < separator.members.count; i++)
            has_base |= separator.members.items[i].side == OF_BASE;
        if (has_base)
            add_costs(&separator, sites);
        count_members(&separator);
        ARRAY_SORT(separator.members, compare_members, NULL);
        separator.new_names = xcalloc(separator.members.count, sizeof(char *));
        rename_sites(&separator, sites);
    }
    key_table_release(&separator.seen);
    free(separator.counts.items);
    free((void *)separator.new_names);
    free(separator.members.items);
    free(separator.member_of_site);
    free(separator.positions);
}
