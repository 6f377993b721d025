/* Adds time to a recording, and gives its store the room for that. */
#ifndef SAMPLER_SOURCES_CHARGE_H
#define SAMPLER_SOURCES_CHARGE_H

#include "threads/context.h"

struct charge {
    live_frame *frames;
    size_t depth;
    const struct thread *thread; /* claimed; NULL for time that belongs to none */
    struct stored_context *context;
    enum live_mode mode;
    uint64_t samples;
    int64_t nanoseconds;
};

/* Returns the tally that it went to, or 0 if the store cannot take it now. */
uint32_t charge_time(struct recording *recording, const struct charge *charge,
                     enum patience patience);

/* Inside the recording: adds to a tally that is known. */
static inline void add_time(struct recording *recording, uint32_t tally, uint64_t samples,
                            int64_t nanoseconds)
{
    store_add(&recording->store, tally, LIVE_VALUE_NANOSECONDS, (uint64_t)nanoseconds);
    store_add(&recording->store, tally, LIVE_VALUE_SAMPLES, samples);
}

#endif
