#include "analysis/wait_context.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/build.h"
#include "analysis/own_code.h"
#include "analysis/wait_rules.h"
#include "util/text.h"

enum { DEEPEST_LOCK_CODE = 24 }; /* in frames, inlined ones included */

static const struct report *without_filters(struct wait_context *context)
{
    const struct report *report = context->report;
    struct analysis_options *options = &context->unfiltered_options;
    struct error error;

    *options = *report->options;
    if (!report->filters.count && options->granularity != BY_FILE &&
        options->granularity != BY_MODULE)
        return report;
    options->focus = options->ignore = options->show = NULL;
    options->show_from = options->prune_from = NULL;
    options->tag_focus = options->tag_ignore = (string_list){0};
    options->drop_negative = options->no_idle = false;
    options->granularity = BY_FUNCTION;
    options->is_quiet = true;
    if (!report_build(&context->unfiltered, report->profile, options, &error))
        die("%s", error.text);
    return &context->unfiltered;
}

/* A lock's code may be compiled into the program, but its lines say nothing. */
static void classify_frames(struct wait_context *context)
{
    const struct report *whole = context->whole;
    struct key_table names = {0};
    ARRAY(bool) is_waiting = {0};

    context->is_own = find_own_frames(whole);
    context->is_lock_code = xcalloc(whole->frames.count, sizeof(*context->is_lock_code));
    for (size_t i = 0; i < whole->samples.count; i++) {
        const struct report_sample *sample = &whole->samples.items[i];
        bool is_blocked = facts_of(context, (uint32_t)i)->kind != NOT_WAITING;

        for (size_t k = 0; is_blocked && k < sample->depth && k < DEEPEST_LOCK_CODE; k++) {
            const char *name = whole->frames.items[sample->frames[k]].name;
            uint32_t id = key_table_add(&names, (const void *)&name, sizeof(name), NULL);

            if (id >= is_waiting.count)
                ARRAY_PUSH(is_waiting, is_waiting_function(name));
            context->is_lock_code[sample->frames[k]] = is_waiting.items[id];
        }
    }
    for (size_t i = 0; i < whole->frames.count; i++)
        context->is_own[i] &= !context->is_lock_code[i] &&
                              strcmp(whole->frames.items[i].name, "_start") != 0 &&
                              !whole->nodes.items[whole->frames.items[i].node].is_pseudo;
    key_table_release(&names);
    free(is_waiting.items);
}

static struct holding *holding_of(struct wait_context *context, const struct wait_facts *holder,
                                  size_t index)
{
    uint64_t key[] = {holder->process, (uint64_t)holder->tid,
                      (uintptr_t)holder->held_locks[index].text};
    uint32_t id = key_table_add(&context->holding_index, key, sizeof(key), NULL);

    if (id >= context->holdings.count)
        ARRAY_PUSH(context->holdings, (struct holding){0});
    return &context->holdings.items[id];
}

uint32_t find_holding(const struct wait_context *context, const struct wait_facts *waiter)
{
    uint64_t key[] = {waiter->process, (uint64_t)waiter->holder, (uintptr_t)waiter->lock};

    return key_table_find(&context->holding_index, key, sizeof(key));
}

static void index_holders(struct wait_context *context)
{
    for (uint32_t i = 0; i < context->whole->samples.count; i++) {
        const struct wait_facts *facts = facts_of(context, i);

        if (context->whole->samples.items[i].is_base)
            continue;
        context->thread_names[facts->thread] = facts->thread_name;
        for (size_t k = 0; k < facts->held_count; k++) {
            struct holding *holding = holding_of(context, facts, k);

            ARRAY_PUSH(holding->samples, i);
        }
    }
    for (size_t i = 0; i < context->tracks.events.count; i++) {
        const struct event *event = &context->tracks.events.items[i];
        const struct wait_facts *facts = facts_of(context, event->sample);

        for (size_t k = 0; k < facts->held_count; k++) {
            struct holding *holding = holding_of(context, facts, k);

            ARRAY_PUSH(holding->events, event);
        }
    }
}

void wait_context_init(struct wait_context *context, const struct report *report)
{
    *context = (struct wait_context){.report = report};
    context->whole = without_filters(context);
    wait_labels_read(&context->labels, report->profile);
    tracks_build(&context->tracks, context->whole, false);
    classify_frames(context);
    context->selected =
        (const struct report_sample **)xcalloc(report->profile->samples.count, sizeof(void *));
    for (size_t i = 0; i < report->samples.count; i++)
        context->selected[report->samples.items[i].source] = &report->samples.items[i];
    context->samples = xcalloc(report->profile->samples.count, sizeof(*context->samples));
    for (size_t i = 0; i < report->profile->samples.count; i++)
        context->samples[i] = NO_ID;
    for (uint32_t i = 0; i < context->whole->samples.count; i++)
        context->samples[source_of(context, i)] = i;
    context->thread_names =
        (const char **)xcalloc(key_table_count(&context->labels.threads), sizeof(char *));
    index_holders(context);
}

void wait_context_release(struct wait_context *context)
{
    for (size_t i = 0; i < context->holdings.count; i++) {
        free(context->holdings.items[i].samples.items);
        free((void *)context->holdings.items[i].events.items);
    }
    free(context->holdings.items);
    key_table_release(&context->holding_index);
    free((void *)context->thread_names);
    free(context->is_own);
    free(context->is_lock_code);
    free(context->samples);
    free((void *)context->selected);
    tracks_release(&context->tracks);
    wait_labels_release(&context->labels);
    report_release(&context->unfiltered);
}

static bool carries_on(const struct wait_context *context, const struct event *event)
{
    const struct wait_facts *now = facts_of(context, event->sample);
    const struct wait_facts *before = facts_of(context, event[-1].sample);

    return event->continues && now->kind == before->kind && now->lock == before->lock &&
           !if_selected(context, event->sample) == !if_selected(context, event[-1].sample);
}

void list_unbroken_waits(const struct wait_context *context, const struct thread_track *thread,
                         unbroken_waits *waits)
{
    const struct event *end = thread->events + thread->event_count;

    waits->count = 0;
    for (const struct event *event = thread->events; thread->tid >= 0 && event < end;) {
        struct unbroken_wait wait = {event, .start_ns = event->start_ns};
        const struct event *longest = event;

        do {
            longest = event->weight_ns > longest->weight_ns ? event : longest;
            wait.length_ns += event->weight_ns;
            wait.event_count++;
        } while (++event < end && carries_on(context, event));
        wait.sample = longest->sample;
        if (facts_of(context, wait.sample)->kind != NOT_WAITING)
            ARRAY_PUSH(*waits, wait);
    }
}

static size_t depth_of_lock_code(const struct wait_context *context,
                                 const struct report_sample *sample)
{
    size_t depth = 0;

    for (size_t i = 0; i + 1 < sample->depth && i < DEEPEST_LOCK_CODE; i++)
        depth = context->is_lock_code[sample->frames[i]] ? i + 1 : depth;
    return depth;
}

const char *list_own_frames(const struct wait_context *context, uint32_t id, frame_list *frames)
{
    const struct report_sample *sample = &context->whole->samples.items[id];
    const char *through = "";

    frames->count = 0;
    for (size_t i = 0; i < sample->depth; i++) {
        if (!context->is_own[sample->frames[i]])
            continue;
        if (i && !frames->count)
            through = context->whole->frames.items[sample->frames[i - 1]].name;
        ARRAY_PUSH(*frames, sample->frames[i]);
    }
    if (!frames->count)
        for (size_t i = depth_of_lock_code(context, sample); i < sample->depth; i++)
            ARRAY_PUSH(*frames, sample->frames[i]);
    return intern(through);
}

call_path path_of_frames(const struct wait_context *context, const uint32_t *frames, size_t count)
{
    call_path path = {0};

    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(path, caller_of_frame(context->whole, frames[i], context->is_own[frames[i]]));
    return path;
}

call_path stack_of_source(const struct wait_context *context, uint32_t source)
{
    uint32_t id = context->samples[source];

    if (id == NO_ID)
        return (call_path){0};

    const struct report_sample *sample = &context->whole->samples.items[id];
    return path_of_frames(context, sample->frames, sample->depth);
}
