/* Makes and reads the header of a live store. */
#ifndef SAMPLER_FORMAT_LIVE_HEADER_H
#define SAMPLER_FORMAT_LIVE_HEADER_H

#include "format/live.h"

#include <stdbool.h>
#include <stddef.h>

#define LIVE_IS_CUT_SHORT "the live file is cut short"

/* Whether the bytes begin with a live store's magic number. */
bool live_has_magic(const void *image, size_t size);

/* Fills in what makes `header` that of an empty store of the current version. */
void live_header_begin(struct live_header *header);

/* Gives it the columns of a profile of time. Its clock and frequency must be set. */
void live_header_measure_time(struct live_header *header);

/* Gives it the clock and the columns of a heap profile. */
void live_header_measure_heap(struct live_header *header);

static inline bool live_is_of_heap(const struct live_header *header)
{
    return header->clock == LIVE_CLOCK_HEAP && header->value_count == LIVE_HEAP_VALUES;
}

static inline size_t live_shown_values(const struct live_header *header)
{
    return live_is_of_heap(header) ? LIVE_SHOWN_HEAP_VALUES : header->value_count;
}

/* Copies the header of any version into the current layout, with no field half old and half new.
 * `image` is 8-byte aligned. Returns NULL, or a phrase that says what is wrong. */
const char *live_header_read(struct live_header *header, const void *image, size_t size);

#endif
