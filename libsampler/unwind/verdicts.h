/* What has been learnt about an address whose frame no rule describes. */
#ifndef SAMPLER_UNWIND_VERDICTS_H
#define SAMPLER_UNWIND_VERDICTS_H

#include "base/hash.h"
#include "format/live.h"

#include <stdatomic.h>

enum verdict {
    VERDICT_NONE,
    VERDICT_CALLS,  /* generated code that has made a call, and has to be followed each time */
    VERDICT_RECORD, /* FP points at the frame's record */
    VERDICT_EXACT_RECORD, /* and the caller's SP lies just above that */
    VERDICT_OPAQUE,       /* following it leads to no return */
    VERDICT_NO_RECORD,    /* nor is FP of any use */
    VERDICT_TRUE,         /* of a claim */
    VERDICT_FALSE,
};

enum { VERDICT_BITS = 3, VERDICT_SET_BITS = 11, VERDICT_WAYS = 2 };

/* Starts zeroed. Any thread may read and write it; a verdict that is lost is reached again. */
struct verdicts {
    _Alignas(16) _Atomic uint64_t sets[1 << VERDICT_SET_BITS][VERDICT_WAYS];
    atomic_uint walks; /* of those that have met generated code */
};

/* `place` is an address with its module and its LIVE_RETURN_ADDRESS mark, or that of a claim. */
static inline uint64_t verdict_key(live_frame place)
{
    return hash_add(0, place) << VERDICT_BITS;
}

static inline _Atomic uint64_t *verdict_set(struct verdicts *verdicts, live_frame place)
{
    return verdicts->sets[hash_add(0, place) >> (64 - VERDICT_SET_BITS)];
}

static inline enum verdict verdict_find(struct verdicts *verdicts, live_frame place)
{
    for (int way = 0; way < VERDICT_WAYS; way++) {
        uint64_t verdict =
            atomic_load_explicit(&verdict_set(verdicts, place)[way], memory_order_relaxed) ^
            verdict_key(place);

        if (verdict < 1 << VERDICT_BITS)
            return (enum verdict)verdict;
    }
    return VERDICT_NONE;
}

static inline void verdict_keep(struct verdicts *verdicts, live_frame place, enum verdict verdict)
{
    _Atomic uint64_t *set = verdict_set(verdicts, place);
    uint64_t newest = atomic_load_explicit(&set[0], memory_order_relaxed);

    if ((newest ^ verdict_key(place)) >= 1 << VERDICT_BITS)
        atomic_store_explicit(&set[1], newest, memory_order_relaxed);
    atomic_store_explicit(&set[0], verdict_key(place) | verdict, memory_order_relaxed);
}

#endif
