#include "analysis/holders.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/wait_rules.h"
#include "util/numbers.h"
#include "util/text.h"

/* Events decide where they account for one part in so many of a holder's debt. */
enum { LEAST_OVERLAP = 4 };

/* One thread, as the holder of one lock. */
struct debtor {
    const struct wait_facts *waiter; /* any */
    uint32_t holding;
    int64_t lost, overlap;
};

/* How long one of a debtor's samples coincided with the waits. */
struct overlap {
    uint32_t debtor;
    struct weighted_sample holder;
};

static uint32_t debtor_of(struct holder_tally *tally, const struct wait_context *context,
                          const struct wait_facts *waiter)
{
    uint64_t key[] = {waiter->process, (uint64_t)waiter->holder, (uintptr_t)waiter->lock,
                      waiter->is_holder_gone};
    uint32_t id = key_table_add(&tally->debtor_index, key, sizeof(key), NULL);

    if (id >= tally->debtors.count)
        ARRAY_PUSH(tally->debtors,
                   (struct debtor){waiter, .holding = waiter->is_holder_gone
                                                          ? NO_ID
                                                          : find_holding(context, waiter)});
    return id;
}

void tally_lost_time(struct holder_tally *tally, const struct wait_context *context,
                     struct weighted_sample waiter)
{
    const struct wait_facts *facts = facts_of(context, waiter.sample);

    if (facts->holder) {
        uint32_t id = debtor_of(tally, context, facts);

        tally->debtors.items[id].lost += waiter.value;
        return;
    }
    tally->unknown += waiter.value;
    if (waiter.value > tally->heaviest_unknown.value)
        tally->heaviest_unknown = waiter;
}

/* The last that starts no later, or else the first. */
static size_t event_at(const struct holding *holding, int64_t time_ns)
{
    size_t low = 0, high = holding->events.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *(holding->events.items[middle]->start_ns <= time_ns ? &low : &high) = middle;
    }
    return low;
}

static void tally_event(struct holder_tally *tally, const struct wait_context *context,
                        const struct event *wait)
{
    uint32_t id = debtor_of(tally, context, facts_of(context, wait->sample));
    struct debtor *debtor = &tally->debtors.items[id];

    if (debtor->holding == NO_ID)
        return;

    const struct holding *holding = &context->holdings.items[debtor->holding];
    for (size_t i = event_at(holding, wait->start_ns);
         i < holding->events.count && holding->events.items[i]->start_ns < event_end(wait); i++) {
        const struct event *held = holding->events.items[i];
        int64_t both = MIN(event_end(held), event_end(wait)) - MAX(held->start_ns, wait->start_ns);

        if (both <= 0)
            continue;
        uint32_t key[] = {id, held->sample};
        uint32_t index = key_table_add(&tally->overlap_index, key, sizeof(key), NULL);
        if (index >= tally->overlaps.count)
            ARRAY_PUSH(tally->overlaps, (struct overlap){id, {held->sample, 0}});

        int64_t *value = &tally->overlaps.items[index].holder.value;
        *value = saturating_add(*value, both);
        debtor->overlap = saturating_add(debtor->overlap, both);
    }
}

void tally_wait(struct holder_tally *tally, const struct wait_context *context,
                const struct unbroken_wait *wait)
{
    for (size_t i = 0; i < wait->event_count; i++)
        if (facts_of(context, wait->events[i].sample)->holder)
            tally_event(tally, context, &wait->events[i]);
}

static bool goes_by_events(const struct debtor *debtor)
{
    return debtor->overlap && debtor->overlap >= debtor->lost / LEAST_OVERLAP;
}

static void add_share(weighted_samples *shares, struct weighted_sample part, double whole,
                      int64_t lost)
{
    part.value = whole > 0 ? saturating_round((double)part.value / whole * (double)lost) : 0;
    ARRAY_PUSH(*shares, part);
}

static void share_by_sums(weighted_samples *shares, const struct wait_context *context,
                          const struct debtor *debtor)
{
    const struct holding *holding = &context->holdings.items[debtor->holding];
    const struct report_sample *samples = context->whole->samples.items;
    double sum = 0;

    for (size_t i = 0; i < holding->samples.count; i++)
        sum += (double)samples[holding->samples.items[i]].cost.value;
    for (size_t i = 0; i < holding->samples.count; i++) {
        uint32_t sample = holding->samples.items[i];

        add_share(shares, (struct weighted_sample){sample, samples[sample].cost.value}, sum,
                  debtor->lost);
    }
}

static void add_absentee(activity_list *lines, struct key_table *index,
                         const struct wait_context *context, const struct debtor *debtor)
{
    const struct wait_facts *waiter = debtor->waiter;
    uint32_t thread = wait_labels_thread(&context->labels, waiter->process, waiter->holder);
    const char *name = thread == NO_ID ? NULL : context->thread_names[thread];
    struct activity_share line = {intern(name), waiter->holder, .through = intern(""),
                                  .sample = NO_ID,
                                  .absence = intern(waiter->is_holder_gone ? "had ended"
                                                    : name ? "got no sample while holding it"
                                                           : "had no samples in this process")};
    uint64_t key[] = {(uintptr_t)line.thread, (uintptr_t)line.absence};
    uint32_t id = key_table_add(index, key, sizeof(key), NULL);

    if (id >= lines->count)
        ARRAY_PUSH(*lines, line);
    lines->items[id].value += debtor->lost;
    lines->items[id].tid = lines->items[id].tid == line.tid ? line.tid : 0;
}

static const char *explain_unknown(const struct wait_context *context, uint32_t sample)
{
    const struct profile *profile = context->report->profile;
    const struct wait_rule *rule =
        find_wait_rule(profile, profile->samples.items[source_of(context, sample)].stack,
                       facts_of(context, sample)->lock);

    return rule && rule->why_no_holder ? rule->why_no_holder
                                       : "this kind of lock is not known to record its holder";
}

struct holders find_holders(struct holder_tally *tally, const struct wait_context *context,
                            bool needs_events)
{
    struct holders holders = {.unknown = tally->unknown, .why_unknown = ""};
    weighted_samples shares = {0};
    activity_list absentees = {0};
    struct key_table absentee_index = {0};

    for (size_t i = 0; i < tally->overlaps.count; i++) {
        const struct debtor *debtor = &tally->debtors.items[tally->overlaps.items[i].debtor];

        if (goes_by_events(debtor))
            add_share(&shares, tally->overlaps.items[i].holder, (double)debtor->overlap,
                      debtor->lost);
    }
    for (size_t i = 0; i < tally->debtors.count; i++) {
        const struct debtor *debtor = &tally->debtors.items[i];

        if (goes_by_events(debtor) || debtor->lost <= 0)
            continue;
        if (needs_events || debtor->holding == NO_ID) {
            add_absentee(&absentees, &absentee_index, context, debtor);
        } else {
            share_by_sums(&shares, context, debtor);
            holders.is_blurred |= is_narrowed(context);
        }
    }
    holders.known = sum_by_function(context, &shares);
    for (size_t i = 0; i < absentees.count; i++)
        ARRAY_PUSH(holders.known, absentees.items[i]);
    activities_sort(&holders.known);
    if (tally->unknown > 0)
        holders.why_unknown = explain_unknown(context, tally->heaviest_unknown.sample);

    free(shares.items);
    free(absentees.items);
    key_table_release(&absentee_index);
    key_table_release(&tally->debtor_index);
    key_table_release(&tally->overlap_index);
    free(tally->debtors.items);
    free(tally->overlaps.items);
    return holders;
}
