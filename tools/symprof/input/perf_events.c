#include "input/perf_events.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/numbers.h"
#include "util/text.h"

struct event_kind {
    const char *name;
    int64_t count, periods;
    bool has_periods;
};

struct event_sum {
    struct sample sample;
    uint32_t kind;
    int64_t count, periods;
};

/* A processor with two sorts of core has cpu_core/cycles/ and cpu_atom/cycles/. */
static const char *without_core_sort(const char *event)
{
    const char *first = strchr(event, '/'), *last = strrchr(event, '/');

    if (!starts_with(event, "cpu_") || first == last)
        return event;
    return intern_format("%.*s%s%s", (int)(last - first - 1), first + 1, last[1] ? ":" : "",
                         last + 1);
}

/* So that "cycles:u" can be compared with "cycles:ppp". A tracepoint has a colon too. */
static const char *without_modifiers(const char *event)
{
    const char *colon = strrchr(event, ':');
    bool has_some = colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWebR")];

    event = has_some ? intern_bytes(event, (size_t)(colon - event)) : event;
    /* Terms, as in cpu-clock/freq=99/. */
    size_t length = strcspn(event, "/");
    return starts_with(event, "cpu/") || !strchr(event, '=') ? event : intern_bytes(event, length);
}

bool perf_events_add(struct perf_events *events, const struct perf_heading *heading,
                     struct sample sample, struct error *error)
{
    const char *name = without_core_sort(heading->event);
    uint32_t kind = key_table_add(&events->kind_index, (const void *)&name, sizeof(name), NULL);
    uint32_t key[] = {sample.stack, sample.labels, kind};
    uint32_t sum = key_table_add(&events->sum_index, key, sizeof(key), NULL);
    int64_t period = heading->period >= 0 ? heading->period : 1;

    if (kind + 1 >= MAX_SAMPLE_TYPES)
        return fail(error, "it is past the limit of %d events", MAX_SAMPLE_TYPES - 1);
    if (kind >= events->kinds.count)
        ARRAY_PUSH(events->kinds, (struct event_kind){name, 0, 0, heading->period >= 0});
    if (sum >= events->sums.count)
        ARRAY_PUSH(events->sums, (struct event_sum){sample, kind, 0, 0});
    events->kinds.items[kind].count++;
    events->kinds.items[kind].periods = saturating_add(events->kinds.items[kind].periods, period);
    events->sums.items[sum].count++;
    events->sums.items[sum].periods = saturating_add(events->sums.items[sum].periods, period);
    return true;
}

static bool has_type(const struct profile *profile, const char *type)
{
    for (size_t i = 0; i < profile->types.count; i++)
        if (profile->types.items[i].type == type)
            return true;
    return false;
}

/* The periods of perf's clocks are nanoseconds, so these profiles join libsampler's. */
static void add_type(struct profile *profile, const struct event_kind *kind)
{
    const char *plain = without_modifiers(kind->name);
    bool is_clock =
        kind->has_periods && (strcmp(plain, "cpu-clock") == 0 || strcmp(plain, "task-clock") == 0);
    const char *type = intern(is_clock ? "cpu" : *plain ? plain : "events");

    profile_add_type(profile, has_type(profile, type) ? kind->name : type,
                     is_clock ? "nanoseconds" : "count");
}

/* The measure of time if there is one, and otherwise the event with the most samples. */
static size_t main_kind(const struct perf_events *events, const struct profile *profile)
{
    size_t best = 0;

    for (size_t i = 0; i < events->kinds.count; i++) {
        const char *type = profile->types.items[i + 1].type;

        if (strcmp(type, "cpu") == 0 || ends_with(type, "cycles"))
            return i;
        if (events->kinds.items[i].count > events->kinds.items[best].count)
            best = i;
    }
    return best;
}

static void describe_events(const struct perf_events *events, struct profile *profile)
{
    const char *list = "";

    for (size_t i = 0; i < events->kinds.count; i++)
        list = intern_format("%s%s%s (%" PRId64 " sample%s)", list, i ? ", " : "",
                             profile->types.items[i + 1].type, events->kinds.items[i].count,
                             events->kinds.items[i].count == 1 ? "" : "s");
    profile_add_comment(profile, intern_format("Events: %s; --sample_index picks one", list));
}

static void add_event_types(const struct perf_events *events, struct profile *profile)
{
    for (size_t i = 0; i < events->kinds.count; i++)
        add_type(profile, &events->kinds.items[i]);

    size_t chosen = main_kind(events, profile);
    const struct event_kind *kind = &events->kinds.items[chosen];
    profile->period_type = profile->types.items[chosen + 1];
    profile->default_type = profile->period_type.type;
    profile->period = kind->periods / kind->count;
    if (events->kinds.count > 1)
        describe_events(events, profile);
}

bool perf_events_finish(const struct perf_events *events, struct profile *profile,
                        struct error *error)
{
    if (!events->kinds.count)
        return fail(error, "this text of perf script holds no samples");

    const struct event_kind *first = events->kinds.items;
    profile_add_type(profile, "samples", "count");
    if (events->kinds.count > 1 || first->has_periods)
        add_event_types(events, profile);
    else if (*first->name)
        profile_add_comment(profile, intern_format("Event: %s", first->name));

    for (size_t i = 0; i < events->sums.count; i++) {
        const struct event_sum *sum = &events->sums.items[i];
        int64_t values[MAX_SAMPLE_TYPES] = {sum->count};

        values[sum->kind + 1] = sum->periods;
        if (!profile_add_sample(profile, sum->sample, values, error))
            return false;
    }
    return true;
}

void perf_events_release(struct perf_events *events)
{
    key_table_release(&events->kind_index);
    key_table_release(&events->sum_index);
    free(events->kinds.items);
    free(events->sums.items);
}
