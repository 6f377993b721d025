#include "analysis/stalls.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/holders.h"
#include "util/text.h"

enum { LEAST_RECURRENCES = 3, INTERVAL_PER_JITTER = 5, MINOR_CULPRIT = 4 /* against the first */ };

struct candidate {
    uint32_t object; /* equal for waits that may be one stall */
    const struct unbroken_wait *wait;
};

struct stall_finder {
    const struct wait_context *context;
    stall_list series;
    struct key_table causes;
    ARRAY(uint32_t) series_of_cause;
    ARRAY(struct holder_tally) tallies; /* of each series */
    frame_list frames;
};

/* Enough to tell one wait in the source from another. */
static void find_place(struct stall_finder *finder, uint32_t sample, uint64_t place[2])
{
    list_own_frames(finder->context, sample, &finder->frames);
    if (!finder->frames.count)
        return;

    const struct frame *frame = &finder->context->whole->frames.items[finder->frames.items[0]];
    place[0] = (uintptr_t)frame->name;
    place[1] = (uint64_t)frame->line;
}

static int by_object_and_start(const void *left, const void *right, void *unused)
{
    const struct candidate *a = left, *b = right;

    (void)unused;
    if (a->object != b->object)
        return COMPARE(a->object, b->object);
    return a->wait->start_ns != b->wait->start_ns ? COMPARE(a->wait->start_ns, b->wait->start_ns)
                                                  : COMPARE(a->wait, b->wait);
}

static struct candidate *list_candidates(struct stall_finder *finder, const unbroken_waits *waits)
{
    struct candidate *candidates = xcalloc(waits->count, sizeof(*candidates));
    struct key_table objects = {0};

    for (size_t i = 0; i < waits->count; i++) {
        const struct wait_facts *facts = facts_of(finder->context, waits->items[i].sample);
        uint64_t key[5] = {facts->process, facts->kind, (uintptr_t)facts->lock};

        if (!*facts->lock && facts->kind != WAITS_FOR_CPU)
            find_place(finder, waits->items[i].sample, key + 3);
        candidates[i] =
            (struct candidate){key_table_add(&objects, key, sizeof(key), NULL), &waits->items[i]};
    }
    sort_items(candidates, waits->count, sizeof(*candidates), by_object_and_start, NULL);
    key_table_release(&objects);
    return candidates;
}

/* Merely touching would chain the waits of steady contention into one. */
static bool are_together(const struct unbroken_wait *a, const struct unbroken_wait *b)
{
    int64_t overlap =
        MIN(a->start_ns + a->length_ns, b->start_ns + b->length_ns) - MAX(a->start_ns, b->start_ns);

    return overlap > MIN(a->length_ns, b->length_ns) / 2;
}

static void tally_stalled_time(struct holder_tally *tally, const struct wait_context *context,
                               const struct unbroken_wait *wait)
{
    for (size_t i = 0; i < wait->event_count; i++)
        tally_lost_time(
            tally, context,
            (struct weighted_sample){wait->events[i].sample, wait->events[i].weight_ns});
    tally_wait(tally, context, wait);
}

/* The functions that a lock's holder spent much of the wait in. The caller frees `items`. */
static string_list find_culprits_of(const struct wait_context *context,
                                    const struct unbroken_wait *wait)
{
    struct holder_tally tally = {0};
    string_list names = {0};

    tally_stalled_time(&tally, context, wait);

    struct holders holders = find_holders(&tally, context, true);
    for (size_t i = 0; i < holders.known.count; i++) {
        const struct activity_share *line = &holders.known.items[i];

        if (line->path.count && line->value >= holders.known.items[0].value / MINOR_CULPRIT)
            ARRAY_PUSH(names, line->path.items[0].name);
    }
    activities_release(&holders.known);
    return names;
}

static uint32_t cause_of(struct stall_finder *finder, const struct unbroken_wait *wait,
                         const char *lock, const char *culprit)
{
    const struct wait_facts *facts = facts_of(finder->context, wait->sample);
    /* Locks without names come and go, but the code that holds them stays. */
    uint64_t key[6] = {(uintptr_t)facts->program, facts->kind,
                       starts_with(lock, "0x") ? 0 : (uintptr_t)lock, (uintptr_t)culprit};

    if (!culprit && facts->kind != WAITS_FOR_CPU)
        find_place(finder, wait->sample, key + 4);

    uint32_t id = key_table_add(&finder->causes, key, sizeof(key), NULL);
    if (id >= finder->series_of_cause.count)
        ARRAY_PUSH(finder->series_of_cause, NO_ID);
    return id;
}

/* A holder's busiest function may differ from one stall to the next, so any in common will do. */
static uint32_t series_of(struct stall_finder *finder, const struct unbroken_wait *wait)
{
    const struct wait_facts *facts = facts_of(finder->context, wait->sample);
    bool is_lock = facts->kind == WAITS_FOR_LOCK;
    string_list culprits = is_lock ? find_culprits_of(finder->context, wait) : (string_list){0};
    const char *lock = is_lock ? facts->lock : intern("");
    uint32_t id = NO_ID;

    if (!culprits.count)
        ARRAY_PUSH(culprits, NULL);
    for (size_t i = 0; i < culprits.count && id == NO_ID; i++) {
        uint32_t cause = cause_of(finder, wait, lock, culprits.items[i]);

        id = finder->series_of_cause.items[cause];
    }
    if (id >= finder->series.count) {
        id = (uint32_t)finder->series.count;
        ARRAY_PUSH(finder->series,
                   (struct stall_series){wait_kind_name(facts->kind), .lock = lock});
        ARRAY_PUSH(finder->tallies, (struct holder_tally){0});
    }
    for (size_t i = 0; i < culprits.count; i++) {
        uint32_t cause = cause_of(finder, wait, lock, culprits.items[i]);

        finder->series_of_cause.items[cause] = MIN(finder->series_of_cause.items[cause], id);
    }
    if (finder->series.items[id].lock != lock)
        finder->series.items[id].lock = intern("");
    free((void *)culprits.items);
    return id;
}

static void add_stall(struct stall_finder *finder, const struct candidate *members, size_t count,
                      const struct unbroken_wait *longest)
{
    const struct wait_context *context = finder->context;
    const struct wait_facts *facts = facts_of(context, longest->sample);
    struct stall stall = {longest->start_ns,
                          longest->length_ns,
                          .thread = facts->thread_name,
                          .pid = facts->pid,
                          .tid = facts->tid,
                          .holder_tid = facts->holder,
                          .sample = source_of(context, longest->sample)};
    uint32_t id = series_of(finder, longest);
    struct key_table threads = {0};

    for (size_t i = 0; i < count; i++) {
        const struct unbroken_wait *wait = members[i].wait;

        key_table_add(&threads, &facts_of(context, wait->sample)->thread, sizeof(uint32_t), NULL);
        stall.lost_ns += wait->length_ns;
        if (facts->kind == WAITS_FOR_LOCK)
            tally_stalled_time(&finder->tallies.items[id], context, wait);
    }
    stall.threads = (uint32_t)key_table_count(&threads);
    key_table_release(&threads);
    finder->series.items[id].lost_ns += stall.lost_ns;
    ARRAY_PUSH(finder->series.items[id].stalls, stall);
}

static int longest_stall_first(const void *left, const void *right, void *unused)
{
    const struct stall *a = left, *b = right;

    (void)unused;
    return a->length_ns != b->length_ns ? COMPARE(b->length_ns, a->length_ns)
                                        : COMPARE(a->start_ns, b->start_ns);
}

static int longest_series_first(const void *left, const void *right, void *unused)
{
    return longest_stall_first(((const struct stall_series *)left)->stalls.items,
                               ((const struct stall_series *)right)->stalls.items, unused);
}

static int ascending(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Three quarters of the gaps must be near their median. Waits that follow each other without a
 * pause are steady contention. */
static void find_recurrence(struct stall_series *series)
{
    const struct stall *stalls = series->stalls.items;
    ARRAY(int64_t) times = {0};
    size_t regular = 0;

    while (times.count < series->stalls.count &&
           stalls[times.count].length_ns >= stalls[0].length_ns / 2)
        ARRAY_PUSH(times, stalls[times.count].start_ns);
    if (times.count >= LEAST_RECURRENCES) {
        size_t gaps = times.count - 1;

        ARRAY_SORT(times, ascending, NULL);
        for (size_t i = 0; i < gaps; i++)
            times.items[i] = times.items[i + 1] - times.items[i];
        sort_items(times.items, gaps, sizeof(*times.items), ascending, NULL);

        int64_t median = times.items[gaps / 2];
        for (size_t i = 0; i < gaps; i++)
            regular += llabs(times.items[i] - median) < median / INTERVAL_PER_JITTER;
        if (4 * regular >= 3 * gaps && median - median / 10 > stalls[gaps / 2].length_ns) {
            series->recurring = times.count;
            series->interval_ns = median;
        }
    }
    free(times.items);
}

static void finish_series(struct stall_series *series, struct holder_tally *tally,
                          const struct wait_context *context)
{
    ARRAY_SORT(series->stalls, longest_stall_first, NULL);
    find_recurrence(series);
    series->stack = stack_of_source(context, series->stalls.items[0].sample);
    series->holders = find_holders(tally, context, true);
    if (series->holders.known.count && series->holders.known.items[0].path.count)
        series->holder_stack = stack_of_source(context, series->holders.known.items[0].sample);
}

stall_list group_stalls(const struct wait_context *context, const unbroken_waits *waits)
{
    struct stall_finder finder = {.context = context};
    struct candidate *candidates = list_candidates(&finder, waits);

    for (size_t first = 0, end = 0; first < waits->count; first = end) {
        const struct unbroken_wait *longest = candidates[end++].wait;

        for (; end < waits->count && candidates[end].object == candidates[first].object &&
               are_together(longest, candidates[end].wait);
             end++)
            if (candidates[end].wait->length_ns > longest->length_ns)
                longest = candidates[end].wait;
        add_stall(&finder, candidates + first, end - first, longest);
    }
    for (size_t i = 0; i < finder.series.count; i++)
        finish_series(&finder.series.items[i], &finder.tallies.items[i], context);
    ARRAY_SORT(finder.series, longest_series_first, NULL);
    free(candidates);
    key_table_release(&finder.causes);
    free(finder.series_of_cause.items);
    free(finder.tallies.items);
    free(finder.frames.items);
    return finder.series;
}

void stalls_release(stall_list *stalls)
{
    for (size_t i = 0; i < stalls->count; i++) {
        struct stall_series *series = &stalls->items[i];

        free(series->stalls.items);
        free(series->stack.items);
        free(series->holder_stack.items);
        activities_release(&series->holders.known);
    }
    free(stalls->items);
}
