#include "analysis/sites.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

const char *module_path(const struct profile *profile, uint32_t mapping)
{
    if (mapping == NO_ID)
        return intern("");

    const struct mapping *own = &profile->mappings.items[mapping];
    if (own->is_generated)
        return intern(GENERATED_CODE_PATH);
    return *own->path ? own->path : own->binary;
}

const char *name_of_unnamed(const char *module)
{
    if (!*module)
        return intern("<unknown>");
    return module[0] == '[' ? module : intern_format("[%s]", base_name(module));
}

static uint8_t *find_sides(const struct profile *profile)
{
    uint8_t *of_stacks = xcalloc(key_table_count(&profile->stacks), 1);
    uint8_t *of_locations = xcalloc(profile->locations.count, 1);

    for (size_t i = 0; i < profile->samples.count; i++)
        of_stacks[profile->samples.items[i].stack] |=
            profile->samples.items[i].is_base ? SIDE_BASE : SIDE_NEW;
    for (uint32_t stack = 0; stack < key_table_count(&profile->stacks); stack++) {
        size_t depth;
        const uint32_t *locations = profile_stack(profile, stack, &depth);

        for (size_t i = 0; i < depth; i++)
            of_locations[locations[i]] |= of_stacks[stack];
    }
    free(of_stacks);
    return of_locations;
}

static void add_sites(struct sites *sites, const struct profile *profile, struct site site)
{
    const struct location *location = &profile->locations.items[site.location];
    const struct line *lines = location_lines(profile, location);

    if (!lines) {
        site.function = NO_ID;
        site.name = site.function_name = name_of_unnamed(site.module);
        site.file = site.function_file = intern("");
        ARRAY_PUSH(sites->all, site);
        return;
    }
    for (size_t i = 0; i < location->line_count; i++) {
        const struct function *function = &profile->functions.items[lines[i].function];

        site.function = lines[i].function;
        site.function_name = *function->name ? function->name : name_of_unnamed(site.module);
        site.name = site.function_name;
        site.function_file = function->file;
        site.file = lines[i].file;
        site.line = lines[i].number;
        site.recorded = &lines[i];
        site.is_inlined = i + 1 < location->line_count;
        ARRAY_PUSH(sites->all, site);
    }
}

void sites_build(struct sites *sites, const struct profile *profile)
{
    uint8_t *sides = find_sides(profile);

    *sites = (struct sites){.first = xcalloc(profile->locations.count + 1, sizeof(uint32_t))};
    ARRAY_RESERVE(sites->all, profile->locations.count + profile->lines.count);
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        const char *module = module_path(profile, profile->locations.items[i].mapping);

        if (sides[i])
            add_sites(sites, profile,
                      (struct site){.location = i, .module = module, .sides = sides[i]});
        sites->first[i + 1] = (uint32_t)sites->all.count;
    }
    free(sides);
}

void sites_expand(const struct sites *sites, const struct profile *profile, uint32_t stack,
                  site_stack *out)
{
    size_t depth;
    const uint32_t *locations = profile_stack(profile, stack, &depth);

    out->count = 0;
    for (size_t i = 0; i < depth; i++)
        for (uint32_t site = sites->first[locations[i]]; site < sites->first[locations[i] + 1];
             site++)
            ARRAY_PUSH(*out, site);
}

double *site_costs(const struct sites *sites, const struct profile *profile, unsigned sides,
                   size_t type)
{
    double *costs = xcalloc(sites->all.count, sizeof(*costs));
    site_stack stack = {0};

    for (size_t i = 0; i < profile->samples.count; i++) {
        if (!(sides & (profile->samples.items[i].is_base ? SIDE_BASE : SIDE_NEW)))
            continue;
        sites_expand(sites, profile, profile->samples.items[i].stack, &stack);
        for (size_t k = 0; k < stack.count; k++)
            costs[stack.items[k]] += fabs((double)sample_values(profile, i)[type]);
    }
    free(stack.items);
    return costs;
}

void sites_release(struct sites *sites)
{
    free(sites->all.items);
    free(sites->first);
}
