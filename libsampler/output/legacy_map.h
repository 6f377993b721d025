/* What gperftools' formats have in common: they know a module only by its addresses, and end with a
 * list of them in the form of /proc/PID/maps. */
#ifndef SAMPLER_OUTPUT_LEGACY_MAP_H
#define SAMPLER_OUTPUT_LEGACY_MAP_H

#include "base/buffer.h"
#include "format/live_reader.h"

struct legacy_map;

typedef void legacy_writer(const struct live_reader *reader, const struct legacy_map *map,
                           struct byte_buffer *out);

/* Has `writer` append the samples, and adds the list. Returns NULL, or a phrase that says what is
 * wrong. */
const char *legacy_write(const void *image, size_t size, legacy_writer *writer,
                         struct byte_buffer *out);

/* Turns the frames into plain addresses, each inside its instruction. At least one is left. */
void legacy_place_frames(const struct legacy_map *map, struct live_sample *sample);

#endif
