/* Writes a live store's events as the timeline field of a pprof profile. */
#ifndef SAMPLER_FORMAT_LIVE_TIMELINE_H
#define SAMPLER_FORMAT_LIVE_TIMELINE_H

#include "format/live_reader.h"
#include "format/numbering.h"

/* Appends the message for one block. `samples` numbers the tallies in the order of the profile's
 * samples, of which there are `sample_count`. Events of any other are too new, and are left out. */
void live_put_event_block(const struct live_reader *reader, const struct live_event_block *block,
                          struct numbering *samples, uint32_t sample_count,
                          struct byte_buffer *out);

/* Appends the message that says what is kept. Call it after the blocks, which may have been
 * overwritten while they were read. */
void live_put_timeline_bounds(const struct live_reader *reader,
                              const struct live_timeline *timeline, struct byte_buffer *out);

#endif
