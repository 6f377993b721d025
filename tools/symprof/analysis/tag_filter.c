#include "analysis/tag_filter.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/idle_threads.h"
#include "analysis/sites.h"
#include "profile/counterparts.h"
#include "profile/runs.h"
#include "util/pattern.h"
#include "util/text.h"
#include "util/units.h"

/* One of a filter's comma-separated parts. It is a pattern for text, and may also be a range. */
struct term {
    struct pattern *pattern;
    bool is_range, has_unit;
    double low, high;
};

struct tag_filter {
    const char *key; /* or NULL */
    ARRAY(struct term) terms;
};

/* Reads "12" or "12kb". Leaves `bound` alone if there is no number. */
static const char *read_bound(const char *text, struct term *term, double *bound)
{
    char *end;

    if (!isdigit((unsigned char)text[*text == '-']))
        return text;
    *bound = (double)strtoll(text, &end, 10);

    size_t unit_size = strcspn(end, ":");
    double scale = unit_scale(intern_bytes(end, unit_size));
    if (scale == 0)
        return end;
    *bound *= scale;
    term->has_unit = true;
    return end + unit_size;
}

/* N, N:, :N or N:M. */
static void read_range(const char *text, struct term *term)
{
    term->low = -INFINITY;
    term->high = INFINITY;
    text = read_bound(text, term, &term->low);
    if (*text == ':')
        text = read_bound(text + 1, term, &term->high);
    else
        term->high = term->low;
    term->is_range = !*text && (isfinite(term->low) || isfinite(term->high));
}

static void parse_filter(struct tag_filter *filter, const char *flag, const char *text)
{
    const char *equals = strchr(text, '=');

    if (equals) {
        filter->key = intern_bytes(text, (size_t)(equals - text));
        text = equals + 1;
    }
    for (;; text++) {
        size_t size = strcspn(text, ",");
        struct term term = {.pattern = pattern_compile(flag, intern_bytes(text, size))};

        read_range(intern_bytes(text, size), &term);
        ARRAY_PUSH(filter->terms, term);
        text += size;
        if (!*text)
            return;
    }
}

static bool term_matches(const struct term *term, const char *key, const struct label *label)
{
    if (key && key != label->key)
        return false;
    if (term->is_range && !*label->text) {
        double scale = term->has_unit ? unit_scale(*label->unit ? label->unit : label->key) : 1;
        double number = (double)label->number * scale;

        return scale != 0 && number >= term->low && number <= term->high;
    }
    return pattern_matches(term->pattern,
                           key ? label_value(label)
                               : intern_format("%s:%s", label->key, label_value(label)));
}

/* With a key any term may match; without one, each must. */
static bool filter_matches(const struct tag_filter *filter, const struct profile *profile,
                           uint32_t set)
{
    size_t count, matched = 0;
    const struct label *labels = profile_labels(profile, set, &count);

    for (size_t t = 0; t < filter->terms.count; t++) {
        bool any = false;

        for (size_t i = 0; !any && i < count; i++)
            any = term_matches(&filter->terms.items[t], filter->key, &labels[i]);
        matched += any;
    }
    return filter->key ? matched > 0 : matched == filter->terms.count;
}

/* For each label set, the sides that have samples with it. */
static uint8_t *find_sides(const struct profile *profile)
{
    uint8_t *sides = xcalloc(key_table_count(&profile->label_sets), sizeof(*sides));

    for (size_t i = 0; i < profile->samples.count; i++)
        sides[compared_labels(profile, &profile->samples.items[i])] |=
            profile->samples.items[i].is_base ? SIDE_BASE : SIDE_NEW;
    return sides;
}

static bool apply_filter(struct report *report, const char *text, bool rejects_matches,
                         uint8_t *fates, struct error *error)
{
    const struct profile *profile = report->profile;
    const char *flag = rejects_matches ? "tagignore" : "tagfocus";
    struct tag_filter filter = {0};
    uint8_t *sides = find_sides(profile), matched_sides = 0;

    parse_filter(&filter, flag, text);
    for (uint32_t set = 0; set < key_table_count(&profile->label_sets); set++) {
        bool matched = filter_matches(&filter, profile, set);
        bool picks_runs = filter.key == intern(RUN_LABEL) && run_number(profile, set);

        if (matched == rejects_matches)
            fates[set] |= picks_runs ? RUN_LEFT_OUT : SET_REJECTED;
        matched_sides |= matched ? sides[set] : 0;
    }
    for (size_t i = 0; i < filter.terms.count; i++)
        pattern_free(filter.terms.items[i].pattern);
    free(filter.terms.items);
    free(sides);

    ARRAY_PUSH(report->filters, intern_format("%s=%s", flag, text));
    if (!matched_sides && !report->options->is_quiet)
        complain("--%s=%s matches no label; --tags lists them", flag, text);
    else if (matched_sides && report->is_comparison && !report->snapshots && filter.key &&
             is_id_label(filter.key) && matched_sides != (SIDE_NEW | SIDE_BASE))
        return fail(error,
                    "--%s=%s matches only in the %s, and would pass for a change: ids differ "
                    "between runs. List the other side's too, or filter by program, thread or rank",
                    flag, text, matched_sides == SIDE_NEW ? "new profile" : "base");
    return true;
}

static bool reject_idle_threads(struct report *report, uint8_t *fates, struct error *error)
{
    if (report->measure.heap || find_sample_type(report->profile, "wall") == NO_ID)
        return fail(error, "--no-idle needs wall-clock time, as from symprof record --wall");

    bool *is_idle = find_idle_label_sets(report);
    for (uint32_t set = 0; set < key_table_count(&report->profile->label_sets); set++)
        fates[set] |= is_idle[set] ? SET_REJECTED : 0;
    free(is_idle);
    ARRAY_PUSH(report->filters, intern("no-idle"));
    return true;
}

bool filter_label_sets(struct report *report, uint8_t *fates, struct error *error)
{
    for (int ignoring = 0; ignoring <= 1; ignoring++) {
        const string_list *texts =
            ignoring ? &report->options->tag_ignore : &report->options->tag_focus;

        for (size_t i = 0; i < texts->count; i++)
            if (*texts->items[i] && !apply_filter(report, texts->items[i], ignoring, fates, error))
                return false;
    }
    return !report->options->no_idle || reject_idle_threads(report, fates, error);
}
