/* Checked access to the records of a live store, which may be damaged or still growing. */
#ifndef SAMPLER_FORMAT_LIVE_READER_H
#define SAMPLER_FORMAT_LIVE_READER_H

#include "format/live_header.h"

struct live_reader {
    const char *image;
    size_t end;                /* of the records that were there when it was opened */
    struct live_header header; /* as it was then, in the current layout */
    struct live_heap heap;     /* likewise, or zeros */
};

struct live_sample {
    size_t depth;
    const struct live_context *context; /* may be NULL */
    uint32_t tally;                     /* the offset of its values, by which events name it */
    enum live_mode mode;
    enum live_heap_mode heap_mode;
    uint64_t values[LIVE_MAX_VALUES];  /* a heap's objects are whole, and its peak is worked out */
    live_frame frames[LIVE_MAX_DEPTH]; /* leaf first */
};

struct live_frame_name {
    const char *function; /* NULL for damage */
    const char *file;
    uint32_t line;
};

/* Returns NULL, or a phrase that says what is wrong. */
const char *live_reader_open(struct live_reader *reader, const void *image, size_t size);

/* For a store that is trusted, and may have grown beyond `size`. It serves live_sample_at. */
void live_reader_glance(struct live_reader *reader, const void *image, size_t size);

/* Reads the counter at an offset. Returns whether there is one. */
bool live_sample_at(const struct live_reader *reader, uint32_t offset, struct live_sample *sample);

/* Iterators. `*position` starts at 0. */
const struct live_module *live_next_module(const struct live_reader *reader, size_t *position);
const struct live_counter *live_next_counter(const struct live_reader *reader, size_t *position);
const struct live_fact *live_next_fact(const struct live_reader *reader, size_t *position);
const struct live_event_block *live_next_event_block(const struct live_reader *reader,
                                                     size_t *position);

/* Returns 1 with the next sample, the header's losses included; 0 at the end; -1 for damage. */
int live_next_sample(const struct live_reader *reader, size_t *position,
                     struct live_sample *sample);

/* NULL if the store keeps no events. */
const struct live_timeline *live_timeline_of(const struct live_reader *reader);

/* For a frame with LIVE_PSEUDO. */
struct live_frame_name live_name_of(const struct live_reader *reader, live_frame frame);

/* Whether the sample is a tally of what was lost or not seen, rather than an observation. */
bool live_sample_has_no_stack(const struct live_sample *sample);

#endif
