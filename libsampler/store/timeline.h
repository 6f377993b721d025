/* A store's events: a ring of blocks, which gains one at a time until it reaches its capacity, and
 * then overwrites the oldest. Like the rest of the store, it takes no lock. */
#ifndef SAMPLER_STORE_TIMELINE_H
#define SAMPLER_STORE_TIMELINE_H

#include "format/live_event.h"
#include "store/store.h"

/* Call it before any other writer runs. With a capacity of 0, the store keeps no events. */
void timeline_begin(struct store *store, uint32_t capacity);

static inline bool timeline_is_kept(const struct store *store)
{
    return atomic_load_explicit(&store->event_cursor, memory_order_relaxed) != 0;
}

/* The rest are for a store that keeps events. */

/* False if the store should be given room before the next few events are added. */
bool timeline_has_room(struct store *store);

/* An event that was added, for making it longer. */
struct event_place {
    uint32_t offset; /* 0 if there was no room */
    uint32_t passed; /* the ring's count at the time */
};

struct event_place timeline_add(struct store *store, struct timed_event event);

/* Gives a new weight to the event at `place`. Fails if that is another one by now, or will soon be
 * overwritten: what it was extended by would be dropped while still new. */
bool timeline_revise(struct store *store, struct event_place place, struct timed_event event);

#endif
