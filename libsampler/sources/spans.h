/* When the time passed that a thread's next sample will stand for. */
#ifndef SAMPLER_SOURCES_SPANS_H
#define SAMPLER_SOURCES_SPANS_H

#include <stdint.h>

enum { MAX_SPANS = 8 };

struct span {
    int64_t start_ns; /* CLOCK_MONOTONIC */
    int64_t length_ns;
};

/* Starts zeroed. The oldest is first. */
struct spans {
    struct span items[MAX_SPANS];
    unsigned count;
};

/* Without room, it lengthens the last, which keeps the sum. */
static inline void spans_add(struct spans *spans, struct span span)
{
    struct span *last = &spans->items[spans->count ? spans->count - 1 : 0];

    if (spans->count == MAX_SPANS ||
        (spans->count && last->start_ns + last->length_ns == span.start_ns))
        last->length_ns += span.length_ns;
    else
        spans->items[spans->count++] = span;
}

/* Takes up to `most_ns` from the newest. There must be one. */
static inline struct span spans_take(struct spans *spans, int64_t most_ns)
{
    struct span *last = &spans->items[spans->count - 1];
    int64_t length_ns = last->length_ns < most_ns ? last->length_ns : most_ns;

    last->length_ns -= length_ns;
    spans->count -= last->length_ns == 0;
    return (struct span){last->start_ns + last->length_ns, length_ns};
}

#endif
