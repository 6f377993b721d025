#include "analysis/frame_filter.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/other_names.h"
#include "util/pattern.h"
#include "util/text.h"

enum {
    FOCUS = 1 << 0,
    IGNORE = 1 << 1,
    HIDE = 1 << 2,
    SHOW = 1 << 3,
    SHOW_FROM = 1 << 4,
    PRUNE_FROM = 1 << 5,
    DROP = 1 << 6,
    KEEP = 1 << 7,
};

/* Sites share most of their strings, and matching is slow. */
struct matcher {
    struct pattern *pattern;
    struct key_table seen;
    ARRAY(bool) results;
};

static bool matches(struct matcher *matcher, const char *text)
{
    uint32_t id = key_table_add(&matcher->seen, &text, sizeof(text), NULL);

    if (id >= matcher->results.count)
        ARRAY_PUSH(matcher->results, *text && pattern_matches(matcher->pattern, text));
    return matcher->results.items[id];
}

static bool matches_other_name(struct matcher *matcher, const struct profile *profile,
                               uint32_t function)
{
    struct other_names names = {0};

    for (const char *name; (name = next_other_name(profile, function, &names));)
        if (matches(matcher, name))
            return true;
    return false;
}

/* Returns whether any site matched. */
static bool mark_sites(struct frame_filter *filter, const struct sites *sites, unsigned kind,
                       struct pattern *pattern)
{
    struct matcher matcher = {.pattern = pattern};
    bool by_name_only = kind & (PRUNE_FROM | DROP | KEEP), any = false;

    filter->active |= kind;
    for (size_t i = 0; i < sites->all.count; i++) {
        const struct site *site = &sites->all.items[i];

        if (matches(&matcher, site->function_name) ||
            (!by_name_only && (matches(&matcher, site->name) || matches(&matcher, site->file) ||
                               matches(&matcher, site->module))) ||
            (!(kind & (DROP | KEEP)) &&
             matches_other_name(&matcher, filter->profile, site->function))) {
            filter->matches[i] |= kind;
            any = true;
        }
    }
    key_table_release(&matcher.seen);
    free(matcher.results.items);
    return any;
}

/* Returns whether the pattern, if there is one, could be used. */
static bool mark_stored(struct frame_filter *filter, const struct sites *sites, unsigned kind,
                        const char *text)
{
    if (!text || !*text)
        return true;

    struct pattern *pattern = pattern_compile_stored(text);
    mark_sites(filter, sites, kind, pattern);

    bool is_usable = !pattern_has_given_up(pattern);
    pattern_free(pattern);
    for (size_t i = 0; !is_usable && i < sites->all.count; i++)
        filter->matches[i] &= ~kind;
    return is_usable;
}

void frame_filter_init(struct frame_filter *filter, const struct profile *profile,
                       const struct sites *sites, const struct analysis_options *options,
                       string_list *descriptions)
{
    const struct {
        unsigned kind;
        const char *flag, *text;
    } given[] = {
        {FOCUS, "focus", options->focus},
        {IGNORE, "ignore", options->ignore},
        {HIDE, "hide", options->hide},
        {SHOW, "show", options->show},
        {SHOW_FROM, "show_from", options->show_from},
        {PRUNE_FROM, "prune_from", options->prune_from},
    };

    filter->profile = profile;
    filter->matches = xcalloc(sites->all.count, sizeof(*filter->matches));
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        if (!given[i].text || !*given[i].text)
            continue;

        struct pattern *pattern = pattern_compile(given[i].flag, given[i].text);
        ARRAY_PUSH(*descriptions, intern_format("%s=%s", given[i].flag, given[i].text));
        if (!mark_sites(filter, sites, given[i].kind, pattern) && !options->is_quiet)
            complain("--%s=%s matches no function, file or module", given[i].flag, given[i].text);
        pattern_free(pattern);
    }
    if ((!mark_stored(filter, sites, KEEP, profile->keep_frames) ||
         !mark_stored(filter, sites, DROP, profile->drop_frames)) &&
        !options->is_quiet)
        complain("the profile's pattern of frames to drop is too complex, so they are all shown");
}

static void remove_leaves(site_stack *stack, size_t count)
{
    stack->count -= count;
    if (count)
        memmove(stack->items, stack->items + count, stack->count * sizeof(*stack->items));
}

/* The outermost match goes with all that it called, but matches at the very root are spared. */
static void drop_frames(const struct frame_filter *filter, site_stack *stack)
{
    bool below_root = false;

    for (size_t i = stack->count; i-- > 0;) {
        bool drop = (filter->matches[stack->items[i]] & (DROP | KEEP)) == DROP;

        if (drop && below_root) {
            remove_leaves(stack, i + 1);
            return;
        }
        below_root |= !drop;
    }
}

bool frame_filter_apply(const struct frame_filter *filter, site_stack *stack)
{
    size_t kept = 0;
    unsigned seen = 0;

    if (!filter->active)
        return true;
    drop_frames(filter, stack);
    for (size_t i = 0; i < stack->count; i++) {
        unsigned own = filter->matches[stack->items[i]];

        seen |= own;
        if (!(own & HIDE) && !(filter->active & ~own & SHOW))
            stack->items[kept++] = stack->items[i];
    }
    if (seen & IGNORE || filter->active & ~seen & FOCUS)
        return false;
    stack->count = kept;

    while (filter->active & SHOW_FROM && stack->count &&
           !(filter->matches[stack->items[stack->count - 1]] & SHOW_FROM))
        stack->count--;
    for (size_t i = 0; i < stack->count; i++) {
        if (filter->matches[stack->items[i]] & PRUNE_FROM) {
            remove_leaves(stack, i);
            break;
        }
    }
    return stack->count || !(filter->active & (HIDE | SHOW | SHOW_FROM));
}

void frame_filter_release(struct frame_filter *filter)
{
    free(filter->matches);
}
