#include "analysis/deadlocks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/text.h"

enum { MAX_THREADS_NAMED = 4 };

const char *describe_thread(const char *name, int64_t tid)
{
    if (!*name)
        return intern_format("thread %" PRId64, tid);
    return intern_format("%s (%" PRId64 ")", name, tid);
}

static int by_tid(const void *left, const void *right, void *unused)
{
    const struct stuck_thread *a = left, *b = right;

    (void)unused;
    return COMPARE(a->tid, b->tid);
}

static void follow_cycle(struct deadlock *deadlock)
{
    struct stuck_thread *threads = deadlock->threads.items;

    for (size_t i = 1; i < deadlock->threads.count; i++) {
        size_t next = i;

        while (next < deadlock->threads.count && threads[next].tid != threads[i - 1].holder_tid)
            next++;
        if (next == deadlock->threads.count)
            return;

        struct stuck_thread displaced = threads[i];
        threads[i] = threads[next];
        threads[next] = displaced;
    }
}

static const char *describe_link(const struct deadlock *deadlock, size_t index)
{
    const struct stuck_thread *own = &deadlock->threads.items[index];
    const struct stuck_thread *next =
        &deadlock->threads.items[(index + 1) % deadlock->threads.count];
    const char *holder =
        describe_thread(next->tid == own->holder_tid ? next->thread : "", own->holder_tid);
    const char *thread = describe_thread(own->thread, own->tid);

    if (!*own->lock)
        return intern_format("%s joins %s", thread, holder);
    if (own->holder_tid == own->tid)
        return intern_format("%s waits for %s, which it holds itself", thread, own->lock);
    return intern_format("%s waits for %s, which %s holds", thread, own->lock, holder);
}

static const char *describe_deadlock(const struct deadlock *deadlock)
{
    const struct stuck_thread *first = deadlock->threads.items;
    size_t count = deadlock->threads.count;
    const char *text =
        intern_format(DEADLOCK_NOTE "process %" PRId64 "%s: ", deadlock->pid,
                      *deadlock->program ? intern_format(" (%s)", deadlock->program) : "");

    if (!deadlock->is_cycle)
        return intern_format(
            "%s%s for %s, which thread %" PRId64
            " did not release before it ended, or before a fork.",
            text,
            count > 1 ? intern_format("%zu threads wait", count)
                      : intern_format("%s waits", describe_thread(first->thread, first->tid)),
            first->lock, first->holder_tid);
    for (size_t i = 0; i < count && i < MAX_THREADS_NAMED; i++)
        text = intern_format("%s%s%s", text, i ? "; " : "", describe_link(deadlock, i));
    return count > MAX_THREADS_NAMED
               ? intern_format("%s; and so on, through %zu threads.", text, count)
               : intern_format("%s.", text);
}

struct gathering {
    deadlock_list found;
    struct key_table deadlocks, threads;
    ARRAY(size_t) places; /* of each thread, in its deadlock */
};

static void add_wait(struct gathering *gathering, const struct wait_facts *facts, uint32_t sample,
                     int64_t value)
{
    uint64_t key[] = {facts->process, (uint64_t)facts->cycle,
                      facts->cycle ? 0 : (uintptr_t)facts->lock};
    uint32_t id = key_table_add(&gathering->deadlocks, key, sizeof(key), NULL);

    if (id >= gathering->found.count)
        ARRAY_PUSH(gathering->found,
                   (struct deadlock){facts->cycle != 0, facts->pid, .program = facts->program});

    struct deadlock *deadlock = &gathering->found.items[id];
    uint32_t thread_key[] = {id, facts->thread};
    uint32_t thread = key_table_add(&gathering->threads, thread_key, sizeof(thread_key), NULL);

    if (thread >= gathering->places.count) {
        ARRAY_PUSH(gathering->places, deadlock->threads.count);
        ARRAY_PUSH(deadlock->threads, (struct stuck_thread){0});
    }

    struct stuck_thread *own = &deadlock->threads.items[gathering->places.items[thread]];
    if (value > own->value)
        *own = (struct stuck_thread){facts->thread_name, facts->lock, facts->tid,
                                     facts->holder,      own->value,  .sample = sample};
    own->value += value;
}

static bool is_stuck(const struct wait_facts *facts)
{
    return facts->holder &&
           (facts->cycle || (facts->is_holder_gone && facts->kind == WAITS_FOR_LOCK));
}

/* For each thread, its last event or NULL. The caller frees the array. */
static const struct event **find_last_events(const struct profile *profile,
                                             const struct wait_labels *labels, bool of_base)
{
    const struct event **last =
        (const struct event **)xcalloc(key_table_count(&labels->threads), sizeof(void *));

    for (size_t i = 0; i < profile->timeline.events.count; i++) {
        const struct event *event = &profile->timeline.events.items[i];
        const struct sample *sample = &profile->samples.items[event->sample];
        uint32_t thread = labels->sets[sample->labels].thread;

        if (sample->is_base == of_base &&
            (!last[thread] || event->start_ns > last[thread]->start_ns))
            last[thread] = event;
    }
    return last;
}

/* A program may unlock a mutex from a thread that does not hold it. */
static bool got_out(const struct profile *profile, const struct wait_labels *labels,
                    const struct wait_facts *stuck, const struct event *last)
{
    const struct wait_facts *final =
        last ? &labels->sets[profile->samples.items[last->sample].labels] : stuck;

    return final->kind != stuck->kind || final->lock != stuck->lock ||
           final->holder != stuck->holder;
}

deadlock_list find_deadlocks(const struct report *report, const struct wait_labels *labels,
                             bool of_base)
{
    const struct profile *profile = report->profile;
    const struct event **last = find_last_events(profile, labels, of_base);
    struct gathering gathering = {0};

    for (uint32_t i = 0; i < profile->samples.count; i++) {
        const struct wait_facts *facts = &labels->sets[profile->samples.items[i].labels];
        int64_t value = sample_values(profile, i)[report->type_index];

        if (profile->samples.items[i].is_base == of_base && value > 0 && is_stuck(facts) &&
            !got_out(profile, labels, facts, last[facts->thread]))
            add_wait(&gathering, facts, i, value);
    }
    for (size_t i = 0; i < gathering.found.count; i++) {
        struct deadlock *deadlock = &gathering.found.items[i];

        ARRAY_SORT(deadlock->threads, by_tid, NULL);
        follow_cycle(deadlock);
        deadlock->sentence = describe_deadlock(deadlock);
    }
    key_table_release(&gathering.deadlocks);
    key_table_release(&gathering.threads);
    free(gathering.places.items);
    free((void *)last);
    return gathering.found;
}

void deadlocks_release(deadlock_list *deadlocks)
{
    for (size_t i = 0; i < deadlocks->count; i++) {
        for (size_t k = 0; k < deadlocks->items[i].threads.count; k++)
            free(deadlocks->items[i].threads.items[k].stack.items);
        free(deadlocks->items[i].threads.items);
    }
    free(deadlocks->items);
}
