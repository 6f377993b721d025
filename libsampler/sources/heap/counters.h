/* Keeps a heap's counters in the store, and its peak. Use it under the heap lock, which keeps the
 * store from moving. */
#ifndef SAMPLER_SOURCES_HEAP_COUNTERS_H
#define SAMPLER_SOURCES_HEAP_COUNTERS_H

#include "store/recording.h"

/* A block or a mapping, as it was counted. */
struct sampled {
    uint32_t tally; /* 0: none */
    uint32_t step;  /* which interval it was sampled at; see pace.h */
    uint64_t size;
};

/* Estimates, in bytes. */
struct heap_totals {
    uint64_t allocated;
    uint64_t in_use;
};

HIDDEN extern struct recording heap_recording;
HIDDEN extern struct heap_totals heap_totals;

/* Inside the recording, for a new store. Returns false if it has no room. */
bool counters_begin(void);

/* The same for the next part, which goes on from the summary of the last. */
bool counters_continue(const struct live_heap *summary);

/* Counters are neither changed nor to be asked for after this, until the next beginning. */
void counters_end(void);
bool counters_are_open(void);

/* What the store says of the heap as a whole. */
struct live_heap *counters_summary(void);

/* What keeps the counters of one stack and thread apart. `kind` is an enum live_heap_mode. */
uint32_t counter_mode(struct sampled block, uint32_t kind);

/* Notes the block's size and interval in its counter, if it is the first there. */
void counter_describe(struct sampled block);

/* The share of the latest peak that a counter with these values had. */
uint64_t counter_peak(const uint64_t *values);

/* Adds what a counter of the last part has in use, and had at the peak. */
void counter_take_over(uint32_t tally, const uint64_t *old);

void count_allocation(struct sampled block);
void count_release(struct sampled block);

/* For what is in use without having been allocated just now. */
void count_in_use(struct sampled block);

#endif
