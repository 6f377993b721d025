/* A place is a source file or a module. One that only the base has was renamed to one that only the
 * new side has if most of its cost is in functions that are there now. */
#include "analysis/renames.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

enum place_kind { PLACE_FILE, PLACE_MODULE };

/* A name that is in more places says nothing about them. */
enum { MAX_HOMES = 8 };

struct place {
    const char *path;
    unsigned sides;
    double cost;
    uint32_t best; /* the other side's place that suits it most; NO_ID for none, or a tie */
    double best_score;
};

struct homes {
    uint32_t count, places[MAX_HOMES];
};

struct candidate {
    uint32_t old, new;
    double shared_cost;
};

struct finder {
    struct sites *sites;
    const struct profile *profile;
    enum place_kind kind;
    const double *costs; /* of each site, in the base */
    struct key_table paths, names, pairs;
    ARRAY(struct place) places;
    ARRAY(struct homes) homes; /* of each name, among the places that only the new side has */
    ARRAY(struct candidate) candidates;
};

static uint32_t place_of(struct finder *finder, const char *path)
{
    uint32_t id = key_table_add(&finder->paths, (const void *)&path, sizeof(path), NULL);

    if (id >= finder->places.count)
        ARRAY_PUSH(finder->places, (struct place){.path = path, .best = NO_ID});
    return id;
}

static uint32_t place_of_site(struct finder *finder, const struct site *site)
{
    return place_of(finder, finder->kind == PLACE_FILE ? site->function_file : site->module);
}

/* Functions of a program that have no source count as one name, so a stripped one is found too. */
static struct homes *homes_of(struct finder *finder, const struct site *site)
{
    uint32_t mapping = finder->profile->locations.items[site->location].mapping;
    bool is_nameless = finder->kind == PLACE_MODULE && !*site->function_file && mapping != NO_ID &&
                       finder->profile->mappings.items[mapping].is_main;
    const char *name = is_nameless ? NULL : site->function_name;
    uint32_t id = key_table_add(&finder->names, (const void *)&name, sizeof(name), NULL);

    if (id >= finder->homes.count)
        ARRAY_PUSH(finder->homes, (struct homes){0});
    return &finder->homes.items[id];
}

static void add_home(struct homes *homes, uint32_t place)
{
    for (size_t i = 0; i < homes->count && i < MAX_HOMES; i++)
        if (homes->places[i] == place)
            return;
    if (homes->count < MAX_HOMES)
        homes->places[homes->count] = place;
    homes->count++;
}

static void vote(struct finder *finder, uint32_t old, const struct homes *homes, double cost)
{
    for (size_t i = 0; homes->count <= MAX_HOMES && i < homes->count; i++) {
        uint32_t key[] = {old, homes->places[i]};
        uint32_t id = key_table_add(&finder->pairs, key, sizeof(key), NULL);

        if (id >= finder->candidates.count)
            ARRAY_PUSH(finder->candidates, (struct candidate){key[0], key[1], 0});
        finder->candidates.items[id].shared_cost += cost;
    }
}

static void find_candidates(struct finder *finder)
{
    const struct site *sites = finder->sites->all.items;

    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < finder->sites->all.count; i++) {
            uint32_t id = place_of_site(finder, &sites[i]);
            struct place *place = &finder->places.items[id];

            if (pass == 0) {
                place->sides |= *place->path ? sites[i].sides : SIDE_NEW | SIDE_BASE;
                place->cost += finder->costs[i];
            } else if (pass == 1 && place->sides == SIDE_NEW) {
                add_home(homes_of(finder, &sites[i]), id);
            } else if (pass == 2 && place->sides == SIDE_BASE) {
                vote(finder, id, homes_of(finder, &sites[i]), finder->costs[i]);
            }
        }
    }
}

/* How many parts two paths have in common at their ends. */
static size_t shared_parts(const char *a, const char *b)
{
    size_t parts = 0, i = strlen(a), k = strlen(b);

    while (i && k && a[--i] == b[--k])
        parts += a[i] == '/';
    return parts;
}

static void consider(struct place *place, uint32_t other, double score)
{
    if (score >= place->best_score)
        place->best = score > place->best_score ? other : NO_ID;
    if (score > place->best_score)
        place->best_score = score;
}

static void choose_best(struct finder *finder)
{
    for (size_t i = 0; i < finder->candidates.count; i++) {
        const struct candidate *candidate = &finder->candidates.items[i];
        struct place *old = &finder->places.items[candidate->old];
        struct place *new = &finder->places.items[candidate->new];
        double share = old->cost > 0 ? candidate->shared_cost / old->cost : 0;
        double score = (double)shared_parts(old->path, new->path) + share;

        if (score > 0.5) {
            consider(old, candidate->new, score);
            consider(new, candidate->old, score);
        }
    }
}

static const char *new_path(struct finder *finder, const char *path)
{
    uint32_t id = place_of(finder, path);
    const struct place *places = finder->places.items;

    return places[id].sides == SIDE_BASE && places[id].best != NO_ID &&
                   places[places[id].best].best == id
               ? places[places[id].best].path
               : path;
}

/* Code without a symbol is named after its module, as "[app]" or "app+0x1f0". */
static void move_to_module(struct site *site, const char *module)
{
    const char *old = base_name(site->module), *name = site->name;

    if (name == intern_format("[%s]", old))
        site->name = site->function_name = intern_format("[%s]", base_name(module));
    else if (starts_with(name, old) && starts_with(name + strlen(old), "+0x"))
        site->name = site->function_name =
            intern_format("%s%s", base_name(module), name + strlen(old));
    site->module = module;
}

static void rename_places(struct finder *finder, string_list *changes)
{
    find_candidates(finder);
    choose_best(finder);
    for (size_t i = 0; i < finder->places.count; i++) {
        const char *old = finder->places.items[i].path, *new = new_path(finder, old);

        if (strcmp(base_name(old), base_name(new)) != 0)
            ARRAY_PUSH(*changes, intern_format("%s as %s", base_name(old), base_name(new)));
    }
    for (size_t i = 0; finder->candidates.count && i < finder->sites->all.count; i++) {
        struct site *site = &finder->sites->all.items[i];

        if (site->sides != SIDE_BASE)
            continue;
        if (finder->kind == PLACE_FILE) {
            site->file = new_path(finder, site->file);
            site->function_file = new_path(finder, site->function_file);
        } else if (new_path(finder, site->module) != site->module) {
            move_to_module(site, new_path(finder, site->module));
        }
    }
}

void follow_renames(struct sites *sites, const struct profile *profile, string_list *changes)
{
    static const enum place_kind kinds[] = {PLACE_MODULE, PLACE_FILE};
    double *costs = site_costs(sites, profile, SIDE_BASE, profile_default_type(profile));

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct finder finder = {sites, profile, kinds[i], .costs = costs};

        rename_places(&finder, changes);
        key_table_release(&finder.paths);
        key_table_release(&finder.names);
        key_table_release(&finder.pairs);
        free(finder.places.items);
        free(finder.homes.items);
        free(finder.candidates.items);
    }
    free(costs);
}
