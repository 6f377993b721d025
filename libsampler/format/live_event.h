/* Packs an event into its 16 bytes of a live store, and unpacks it. */
#ifndef SAMPLER_FORMAT_LIVE_EVENT_H
#define SAMPLER_FORMAT_LIVE_EVENT_H

#include "format/live.h"

#include <stdbool.h>

struct timed_event {
    uint64_t start_ns; /* CLOCK_MONOTONIC */
    uint64_t weight;   /* nanoseconds, or a heap level's bytes */
    uint32_t tally;    /* the offset of the values that it was added to, or LIVE_HEAP_LEVEL */
    bool continues;    /* the thread has not run since its last event */
};

#define LIVE_MAX_EVENT_WEIGHT ((uint64_t)UINT32_MAX << LIVE_EVENT_SCALE)

static inline uint64_t live_event_body(struct timed_event event)
{
    uint64_t weight = event.weight < LIVE_MAX_EVENT_WEIGHT ? event.weight : LIVE_MAX_EVENT_WEIGHT;
    uint32_t rest = event.tally | (event.continues ? LIVE_EVENT_CONTINUES : 0);

    return weight <= UINT32_MAX ? weight << 32 | rest
                                : weight >> LIVE_EVENT_SCALE << 32 | rest | LIVE_EVENT_IS_SCALED;
}

/* Fails if there is none yet, or if it is being overwritten. */
static inline bool live_event_load(const struct live_event *slot, struct timed_event *event)
{
    uint64_t start_ns = __atomic_load_n(&slot->start_ns, __ATOMIC_ACQUIRE);
    uint64_t body = __atomic_load_n(&slot->body, __ATOMIC_ACQUIRE);

    *event = (struct timed_event){
        .start_ns = start_ns,
        .weight = body >> 32 << (body & LIVE_EVENT_IS_SCALED ? LIVE_EVENT_SCALE : 0),
        .tally = (uint32_t)body & -(uint32_t)LIVE_ALIGNMENT,
        .continues = body & LIVE_EVENT_CONTINUES,
    };
    return start_ns && __atomic_load_n(&slot->start_ns, __ATOMIC_RELAXED) == start_ns;
}

#endif
