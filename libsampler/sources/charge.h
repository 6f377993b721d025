/* Adds time to a recording, with its events, and gives the store the room for that. */
#ifndef SAMPLER_SOURCES_CHARGE_H
#define SAMPLER_SOURCES_CHARGE_H

#include "sources/spans.h"
#include "store/timeline.h"
#include "threads/context.h"

struct charge {
    live_frame *frames;
    size_t depth;
    const struct thread *thread; /* claimed; NULL for time that belongs to none */
    struct stored_context *context;
    enum live_mode mode;
    bool is_undated; /* nobody knows when it passed, so it gets no event */
    uint64_t samples;
    int64_t nanoseconds;
    struct spans *spans;              /* when it passed; NULL, or too few: just before `end_ns` */
    int64_t end_ns;                   /* CLOCK_MONOTONIC; 0 for now */
    const struct wait_labels *labels; /* beside the thread's own; may be NULL */
};

/* Returns the tally that it went to, or 0 if the store cannot take it now. */
uint32_t charge_time(struct recording *recording, const struct charge *charge,
                     enum patience patience);

/* Time for a tally that charge_time has given, such as one more bit of a wait. */
struct known_charge {
    uint32_t tally;
    unsigned serial; /* of the tally's store */
    struct span span;
    uint64_t samples;
    bool continues; /* the thread has not run since the last bit */
};

/* A thread's latest wait in the timeline. Starts zeroed. */
struct latest_wait {
    struct timed_event event;
    struct event_place place;
    unsigned serial;
};

/* Fails if the tally was in an earlier store. May wait for the store. */
bool charge_known(struct recording *recording, const struct known_charge *charge,
                  struct latest_wait *latest);

#endif
