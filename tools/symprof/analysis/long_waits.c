#include "analysis/long_waits.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/idle_threads.h"

/* A reply is late if it takes so many times the mean of at least so many others. */
enum { LATE_FACTOR = 10, MANY_REPLIES = 20, HABITUAL = 3 };

/* A stack at which one thread chooses to wait. */
struct place {
    enum wait_kind kind;
    size_t depth; /* in the user's own frames */
    size_t count;
    int64_t total_ns, first_ns, last_ns; /* the last two are starts of waits */
};

struct habits {
    const struct wait_context *context;
    struct key_table index;
    ARRAY(struct place) places;
    const struct place *rest; /* where it is likeliest to wait for work; or NULL */
    int64_t work_ns, first_work_ns, last_work_ns;
};

static size_t own_depth(const struct wait_context *context, uint32_t id)
{
    const struct report_sample *sample = &context->whole->samples.items[id];
    size_t depth = 0;

    for (size_t i = 0; i < sample->depth; i++)
        depth += context->is_own[sample->frames[i]];
    return depth;
}

static struct place *place_of(struct habits *habits, const struct unbroken_wait *wait)
{
    const struct wait_context *context = habits->context;
    enum wait_kind kind = facts_of(context, wait->sample)->kind;
    uint32_t key[] = {
        context->report->profile->samples.items[source_of(context, wait->sample)].stack, kind};
    uint32_t id = key_table_add(&habits->index, key, sizeof(key), NULL);

    if (id >= habits->places.count)
        ARRAY_PUSH(habits->places, (struct place){kind, own_depth(context, wait->sample),
                                                  .first_ns = wait->start_ns});
    return &habits->places.items[id];
}

static bool is_usual_rest(enum wait_kind kind)
{
    return kind == WAITS_FOR_CONDITION || kind == WAITS_FOR_POLLING;
}

/* A thread's loop is near the root of its stack. */
static bool is_likelier_rest(const struct place *a, const struct place *b)
{
    if (is_usual_rest(a->kind) != is_usual_rest(b->kind))
        return is_usual_rest(a->kind);
    if ((a->count >= HABITUAL) != (b->count >= HABITUAL))
        return a->count >= HABITUAL;
    return a->depth != b->depth ? a->depth < b->depth : a->total_ns > b->total_ns;
}

static void study_thread(struct habits *habits, const struct thread_track *thread,
                         const unbroken_waits *waits)
{
    for (size_t i = 0; i < thread->event_count; i++) {
        const struct event *event = &thread->events[i];

        if (!is_work(facts_of(habits->context, event->sample)->kind))
            continue;
        habits->first_work_ns = habits->work_ns ? habits->first_work_ns : event->start_ns;
        habits->last_work_ns = event->start_ns;
        habits->work_ns += event->weight_ns;
    }
    for (size_t i = 0; i < waits->count; i++) {
        if (is_work(facts_of(habits->context, waits->items[i].sample)->kind))
            continue;

        struct place *place = place_of(habits, &waits->items[i]);
        place->count++;
        place->total_ns += waits->items[i].length_ns;
        place->last_ns = waits->items[i].start_ns;
    }
    for (size_t i = 0; i < habits->places.count; i++)
        if (!habits->rest || is_likelier_rest(&habits->places.items[i], habits->rest))
            habits->rest = &habits->places.items[i];
}

/* It lies between two rests, and further down the stack than they. */
static bool is_within_task(const struct habits *habits, const struct place *place,
                           const struct unbroken_wait *wait)
{
    const struct place *rest = habits->rest;

    return rest && place != rest && rest->first_ns < wait->start_ns &&
           wait->start_ns < rest->last_ns &&
           place->depth + !is_usual_rest(place->kind) > rest->depth + !is_usual_rest(rest->kind);
}

static bool is_late_reply(const struct habits *habits, const struct place *place,
                          const struct unbroken_wait *wait)
{
    const struct wait_context *context = habits->context;
    const struct report_sample *sample = &context->whole->samples.items[wait->sample];

    for (size_t i = 0; i < 2 && i < sample->depth; i++)
        if (strstr(context->whole->frames.items[sample->frames[i]].name, "accept"))
            return false;
    return (place->kind == WAITS_FOR_NETWORK || place->kind == WAITS_FOR_PIPE) &&
           place->count > MANY_REPLIES && wait->start_ns > place->first_ns &&
           wait->start_ns < place->last_ns &&
           wait->length_ns / LATE_FACTOR >=
               (place->total_ns - wait->length_ns) / (int64_t)(place->count - 1);
}

static bool is_stall(struct habits *habits, const struct unbroken_wait *wait)
{
    if (is_work(facts_of(habits->context, wait->sample)->kind))
        return true;

    const struct place *place = place_of(habits, wait);
    bool interrupts_work = habits->work_ns / 2 >= place->total_ns &&
                           habits->first_work_ns < wait->start_ns &&
                           wait->start_ns < habits->last_work_ns;

    return (interrupts_work && !is_usual_rest(place->kind)) ||
           is_within_task(habits, place, wait) || is_late_reply(habits, place, wait);
}

struct long_waits find_long_waits(const struct wait_context *context, int64_t shortest_ns)
{
    bool *is_idle = find_idle_threads(context->report, &context->labels);
    struct long_waits found = {0};
    unbroken_waits waits = {0};

    for (size_t i = 0; i < context->tracks.threads.count; i++) {
        struct habits habits = {.context = context};

        list_unbroken_waits(context, &context->tracks.threads.items[i], &waits);
        study_thread(&habits, &context->tracks.threads.items[i], &waits);
        for (size_t k = 0; k < waits.count; k++) {
            const struct unbroken_wait *wait = &waits.items[k];
            const struct wait_facts *facts = facts_of(context, wait->sample);

            /* A holder's wait is shown as the cause of its waiters' stall. */
            if (wait->length_ns < shortest_ns || !if_selected(context, wait->sample) ||
                is_idle[facts->thread] ||
                (facts->held_count && facts->kind != WAITS_FOR_LOCK && !is_narrowed(context)))
                continue;

            unbroken_waits *list = is_stall(&habits, wait) ? &found.stalled : &found.ordinary;
            ARRAY_PUSH(*list, *wait);
        }
        key_table_release(&habits.index);
        free(habits.places.items);
    }
    free(waits.items);
    free(is_idle);
    return found;
}
