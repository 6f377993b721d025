/* Each function is matched alone: by its text if both versions of that are known, and otherwise by
 * the distance from its first line, as long as the samples bear that out. */
#include "analysis/line_matching.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/function_texts.h"
#include "analysis/line_diff.h"
#include "util/text.h"

/* A line with this many samples would hardly have none in another run. */
enum { TELLING_SAMPLES = 10 };
enum { MAX_LINE = INT32_MAX };

/* One function's sites on one side. */
struct version {
    ARRAY(struct site *) sites;
    struct source_origin origin;
    const char *shown_file;
    int64_t start; /* 0 if unknown */
    int64_t last_sampled;
    line_marks text; /* from `start`, or else from line 1 */
};

struct function_pair {
    struct version base, new;
};

struct matcher {
    const struct report *report;
    struct sites *sites;
    struct function_texts texts;
    double *counts[2]; /* of the samples through each site: the new side's, and the base's */
    ARRAY(struct function_pair) pairs;
};

static uint32_t mapping_of(const struct matcher *matcher, const struct site *site)
{
    return matcher->report->profile->locations.items[site->location].mapping;
}

static void add_site(const struct matcher *matcher, struct version *version, struct site *site,
                     bool of_base)
{
    const struct function *function = &matcher->report->profile->functions.items[site->function];

    if (!version->sites.count) {
        version->origin =
            (struct source_origin){site->recorded->file, mapping_of(matcher, site), of_base};
        version->shown_file = site->file;
    }
    if (!version->start && function->file == site->recorded->file && function->start_line > 0 &&
        function->start_line <= MAX_LINE)
        version->start = function->start_line;
    version->last_sampled = MAX(version->last_sampled, site->line);
    ARRAY_PUSH(version->sites, site);
}

/* The build ids that the new side has. Their lines are where they were. */
static struct key_table find_new_builds(const struct matcher *matcher)
{
    struct key_table builds = {0};

    for (size_t i = 0; i < matcher->sites->all.count; i++) {
        const struct site *site = &matcher->sites->all.items[i];
        uint32_t mapping = mapping_of(matcher, site);

        if (site->sides & SIDE_NEW && mapping != NO_ID)
            key_table_add(&builds,
                          (const void *)&matcher->report->profile->mappings.items[mapping].build_id,
                          sizeof(char *), NULL);
    }
    return builds;
}

static bool is_rebuilt(const struct matcher *matcher, const struct site *site,
                       const struct key_table *new_builds)
{
    uint32_t mapping = mapping_of(matcher, site);
    const char *id =
        mapping == NO_ID ? "" : matcher->report->profile->mappings.items[mapping].build_id;

    return site->sides == SIDE_BASE &&
           (!*id || key_table_find(new_builds, (const void *)&id, sizeof(id)) == NO_ID);
}

/* Lines from another file than the function's own, as by #include, are a pair of their own. */
static void find_pairs(struct matcher *matcher)
{
    struct key_table index = {0}, new_builds = find_new_builds(matcher);

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < matcher->sites->all.count; i++) {
            struct site *site = &matcher->sites->all.items[i];

            if (site->line <= 0 || site->line > MAX_LINE ||
                !(pass ? site->sides & SIDE_NEW : is_rebuilt(matcher, site, &new_builds)))
                continue;

            const char *key[] = {site->name, site->file == site->function_file
                                                 ? NULL
                                                 : intern(base_name(site->file))};
            uint32_t id = pass ? key_table_find(&index, (const void *)key, sizeof(key))
                               : key_table_add(&index, (const void *)key, sizeof(key), NULL);
            if (!pass && id >= matcher->pairs.count)
                ARRAY_PUSH(matcher->pairs, (struct function_pair){0});
            if (id < matcher->pairs.count)
                add_site(matcher,
                         pass ? &matcher->pairs.items[id].new : &matcher->pairs.items[id].base,
                         site, !pass);
        }
    }
    key_table_release(&new_builds);
    key_table_release(&index);
}

static int64_t first_line(const struct version *version)
{
    return MAX(version->start, 1);
}

static line_mark mark_at(const struct version *version, int64_t line)
{
    int64_t index = line - first_line(version);

    return index >= 0 && (uint64_t)index < version->text.count ? version->text.items[index]
                                                               : NO_CODE;
}

/* A text in which a sampled line has no code is not the one that was built. */
static bool read_text(struct matcher *matcher, struct version *version)
{
    version->text =
        find_function_text(&matcher->texts, version->origin, version->start, version->last_sampled);
    for (size_t i = 0; i < version->sites.count; i++) {
        int64_t line = version->sites.items[i]->line;

        if (line >= version->start && mark_at(version, line) == NO_CODE)
            return false;
    }
    return version->text.count;
}

/* A function that has no samples now is looked for by the text of its first line. */
static void find_unsampled(struct matcher *matcher, const struct version *base, struct version *new)
{
    size_t found = 0;

    new->origin = (struct source_origin){base->shown_file, NO_ID, false};
    new->shown_file = base->shown_file;

    line_marks file = find_function_text(&matcher->texts, new->origin, 0, 0);
    for (size_t i = 0; base->start && i < file.count; i++)
        if (file.items[i] != NO_CODE && file.items[i] == mark_at(base, base->start) &&
            (!found++ || (int64_t)i + 1 == base->start))
            new->start = new->last_sampled = (int64_t)i + 1;
    if (base->start && found != 1 && new->start != base->start)
        new->origin.path = intern("");
    free(file.items);
}

/* Dates can vouch for the wrong text, as for a program that was copied after the edit. */
static bool contradicts_start(struct matcher *matcher, const struct function_pair *pair)
{
    const struct version *base = &pair->base, *new = &pair->new;

    if (base->origin.path != new->origin.path || base->start == new->start || !new->start)
        return false;

    line_marks there = find_function_text(&matcher->texts, base->origin, new->start, new->start);
    bool has_not_moved = there.count && there.items[0] == mark_at(new, new->start);

    free(there.items);
    return has_not_moved;
}

static void move_site(struct site *site, const struct version *new, int64_t line)
{
    site->file = new->shown_file;
    site->line = line;
}

/* Where lines were both removed and added, nothing says which took the place of which. */
static void match_by_text(const struct function_pair *pair)
{
    const struct version *base = &pair->base, *new = &pair->new;
    uint32_t *successors = diff_lines(&base->text, &new->text);
    bool *is_kept = xcalloc(new->text.count, sizeof(*is_kept));
    bool has_removed = false, has_added = false;

    for (size_t i = 0; i < base->text.count; i++)
        if (successors[i] != NO_ID)
            is_kept[successors[i]] = true;
    for (size_t i = 0; i < base->sites.count; i++) {
        struct site *site = base->sites.items[i];
        int64_t index = site->line - first_line(base);

        if (index < 0)
            move_site(site, new, MAX(first_line(new) + index, 1));
        else if (successors[index] != NO_ID)
            move_site(site, new, first_line(new) + successors[index]);
        else
            site->match = LINE_OF_BASE;
        has_removed |= site->match;
    }
    for (size_t i = 0; has_removed && i < new->sites.count; i++) {
        struct site *site = new->sites.items[i];

        if (site->sides == SIDE_NEW && site->line >= new->start &&
            !is_kept[site->line - first_line(new)]) {
            site->match = LINE_UNMATCHED;
            has_added = true;
        }
    }
    for (size_t i = 0; has_added && i < base->sites.count; i++)
        if (base->sites.items[i]->match)
            base->sites.items[i]->match = LINE_OF_BASE | LINE_UNMATCHED;
    free(is_kept);
    free(successors);
}

/* Whether each line that tells on one side has samples at that place on the other. */
static bool samples_agree(const struct matcher *matcher, const struct function_pair *pair,
                          int64_t shift)
{
    struct tally {
        double counts[2];
    } *tallies = xcalloc(pair->base.sites.count + pair->new.sites.count, sizeof(*tallies));
    struct key_table lines = {0};
    bool agree = true;

    for (int of_base = 0; of_base <= 1; of_base++) {
        const struct version *version = of_base ? &pair->base : &pair->new;

        for (size_t i = 0; i < version->sites.count; i++) {
            const struct site *site = version->sites.items[i];
            int64_t line = site->line + (of_base ? shift : 0);
            struct tally *tally = &tallies[key_table_add(&lines, &line, sizeof(line), NULL)];

            agree &= line > 0;
            tally->counts[of_base] += matcher->counts[of_base][site - matcher->sites->all.items];
            /* Code that both sides ran is among the new side's sites. */
            if (!of_base)
                tally->counts[1] += matcher->counts[1][site - matcher->sites->all.items];
        }
    }
    for (size_t i = 0; i < key_table_count(&lines); i++)
        agree &= MIN(tallies[i].counts[0], tallies[i].counts[1]) > 0 ||
                 MAX(tallies[i].counts[0], tallies[i].counts[1]) < TELLING_SAMPLES;
    key_table_release(&lines);
    free(tallies);
    return agree;
}

static void match_by_distance(const struct matcher *matcher, const struct function_pair *pair)
{
    const struct version *base = &pair->base, *new = &pair->new;
    int64_t shift = base->start && new->start ? new->start - base->start : 0;
    bool agree = samples_agree(matcher, pair, shift);

    for (size_t i = 0; i < base->sites.count; i++) {
        struct site *site = base->sites.items[i];

        if (!new->sites.count)
            site->match = LINE_OF_BASE;
        else if (agree)
            move_site(site, new, site->line + shift);
        else
            site->match = LINE_OF_BASE | LINE_UNMATCHED;
    }
    for (size_t i = 0; !agree && i < new->sites.count; i++)
        if (new->sites.items[i]->sides == SIDE_NEW)
            new->sites.items[i]->match = LINE_UNMATCHED;
}

static void match_pair(struct matcher *matcher, struct function_pair *pair)
{
    bool has_base_text = read_text(matcher, &pair->base);

    if (has_base_text && !pair->new.sites.count)
        find_unsampled(matcher, &pair->base, &pair->new);
    if (has_base_text && read_text(matcher, &pair->new) && !contradicts_start(matcher, pair))
        match_by_text(pair);
    else
        match_by_distance(matcher, pair);
}

static void release_version(struct version *version)
{
    free((void *)version->sites.items);
    free(version->text.items);
}

void match_lines(struct sites *sites, const struct report *report)
{
    const struct profile *profile = report->profile;
    struct matcher matcher = {.report = report, .sites = sites};
    size_t counted = report->count_index == NO_ID ? report->type_index : report->count_index;

    find_pairs(&matcher);
    if (!matcher.pairs.count)
        return;
    function_texts_init(&matcher.texts, profile, &report->options->sources);
    matcher.counts[0] = site_costs(sites, profile, SIDE_NEW, counted);
    matcher.counts[1] = site_costs(sites, profile, SIDE_BASE, counted);
    for (size_t i = 0; i < matcher.pairs.count; i++) {
        match_pair(&matcher, &matcher.pairs.items[i]);
        release_version(&matcher.pairs.items[i].base);
        release_version(&matcher.pairs.items[i].new);
    }
    function_texts_release(&matcher.texts);
    free(matcher.counts[0]);
    free(matcher.counts[1]);
    free(matcher.pairs.items);
}
