/* Checked access to the records of a live store, which may be damaged or still growing. */
#ifndef SAMPLER_FORMAT_LIVE_READER_H
#define SAMPLER_FORMAT_LIVE_READER_H

#include "format/live.h"

#include <stdbool.h>
#include <stddef.h>

struct live_reader {
    const struct live_header *header;
    size_t end; /* of the records that were there when it was opened */
};

struct live_sample {
    const live_frame *frames;
    size_t depth;
    const struct live_context *context; /* may be NULL */
    enum live_mode mode;
    struct live_tally tally;
};

/* Returns NULL, or a phrase that says what is wrong. */
const char *live_reader_open(struct live_reader *reader, const void *image, size_t size);

/* A copy of the header, in which no field is half old and half new. */
struct live_header live_header_now(const struct live_reader *reader);

/* Iterators. `*position` starts at 0. */
const struct live_module *live_next_module(const struct live_reader *reader, size_t *position);

/* Returns 1 with the next sample, the header's losses included; 0 at the end; -1 for damage. */
int live_next_sample(const struct live_reader *reader, size_t *position,
                     struct live_sample *sample);

/* Whether the sample is a tally of lost time rather than an observation. */
bool live_sample_is_lost(const struct live_sample *sample);

#endif
