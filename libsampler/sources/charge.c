#include "sources/charge.h"

#include "store/room.h"

/* Enough for the smallest store to grow to the size of the largest sample. */
enum { MAX_ATTEMPTS = 8 };

static uint32_t find_tally(struct recording *recording, const struct charge *charge)
{
    struct stored_context *context = charge->context;
    uint32_t offset = 0;

    if (charge->thread) {
        if (!context_is_current(context, charge->thread, recording))
            context_store(context, charge->thread, recording);
        offset = context->offset;
        if (offset && charge->labels)
            offset = context_store_with(offset, charge->labels, recording);
        if (!offset && recording->store.shortage == STORE_CAN_MAKE_ROOM)
            return 0;
    }
    return recording_tally(recording, charge->frames, charge->depth, offset, charge->mode);
}

static void add_time(struct store *store, uint32_t tally, uint64_t samples, int64_t nanoseconds)
{
    store_add(store, tally, LIVE_VALUE_NANOSECONDS, (uint64_t)nanoseconds);
    store_add(store, tally, LIVE_VALUE_SAMPLES, samples);
}

static struct timed_event event_of(uint32_t tally, struct span span)
{
    return (struct timed_event){(uint64_t)span.start_ns, (uint64_t)span.length_ns, tally, false};
}

/* Returns the time that is left. */
RARE_PATH static int64_t add_spans(struct store *store, uint32_t tally, const struct charge *charge)
{
    int64_t left_ns = charge->nanoseconds;

    while (left_ns > 0 && charge->spans->count) {
        struct span span = spans_take(charge->spans, left_ns);

        timeline_add(store, event_of(tally, span));
        left_ns -= span.length_ns;
    }
    return left_ns;
}

static void add_events(struct store *store, uint32_t tally, const struct charge *charge)
{
    int64_t left_ns = charge->spans ? add_spans(store, tally, charge) : charge->nanoseconds;

    if (left_ns <= 0)
        return;

    int64_t end_ns = charge->end_ns ? charge->end_ns : sys_clock_ns(CLOCK_MONOTONIC);
    timeline_add(store, event_of(tally, (struct span){end_ns - left_ns, left_ns}));
}

static bool has_room_for_events(struct store *store)
{
    return !timeline_is_kept(store) || timeline_has_room(store);
}

SAMPLE_PATH uint32_t charge_time(struct recording *recording, const struct charge *charge,
                                 enum patience patience)
{
    struct store *store = &recording->store;
    uint32_t tally = 0;

    for (int attempt = 0; !tally && attempt < MAX_ATTEMPTS; attempt++) {
        if (attempt > 0 && !recording_make_room(recording, patience))
            break;
        if (!recording_enter(recording, patience))
            continue;
        tally = has_room_for_events(store) ? find_tally(recording, charge) : 0;
        if (tally)
            add_time(store, tally, charge->samples, charge->nanoseconds);
        else
            recording->needs_room = true;
        if (tally && timeline_is_kept(store) && !charge->is_undated)
            add_events(store, tally, charge);
        recording_leave(recording);
    }
    return tally;
}

static void add_wait_event(struct store *store, const struct known_charge *charge,
                           struct latest_wait *latest)
{
    struct timed_event event = event_of(charge->tally, charge->span), longer = latest->event;

    event.continues = charge->continues;
    longer.weight += event.weight;
    if (charge->continues && latest->serial == charge->serial && longer.tally == event.tally &&
        longer.start_ns + latest->event.weight == event.start_ns &&
        timeline_revise(store, latest->place, longer))
        latest->event = longer;
    else
        *latest = (struct latest_wait){event, timeline_add(store, event), charge->serial};
}

bool charge_known(struct recording *recording, const struct known_charge *charge,
                  struct latest_wait *latest)
{
    struct store *store = &recording->store;

    for (int attempt = 1; charge->tally && recording_enter(recording, WAITING_IF_NEED_BE);
         attempt++) {
        bool is_current = charge->serial == recording->serial;
        bool needs_room = is_current && attempt < MAX_ATTEMPTS && !has_room_for_events(store);

        if (needs_room) {
            recording->needs_room = true;
        } else if (is_current) {
            add_time(store, charge->tally, charge->samples, charge->span.length_ns);
            if (timeline_is_kept(store) && charge->span.length_ns > 0)
                add_wait_event(store, charge, latest);
        }
        recording_leave(recording);
        if (!needs_room)
            return is_current;
        recording_make_room(recording, WAITING_IF_NEED_BE);
    }
    return false;
}
