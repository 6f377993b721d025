/* Words a live store's header as the facts of metadata.h. */
#ifndef SAMPLER_FORMAT_LIVE_FACTS_H
#define SAMPLER_FORMAT_LIVE_FACTS_H

#include "format/live.h"

struct fact_sink {
    void (*put)(void *target, const char *comment);
    void *target;
};

/* `observed` sums the samples that the delivered rate is worked out from. */
void live_put_facts(const struct live_header *header, const uint64_t observed[LIVE_TIME_VALUES],
                    const struct fact_sink *sink);

void live_put_heap_facts(const struct live_heap *heap, const struct fact_sink *sink);

#endif
